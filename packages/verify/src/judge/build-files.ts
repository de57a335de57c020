import { diffArrays } from 'diff'
import { isTestPath } from './kinds.ts'

const NAME = String.raw`[\w./$\{\}-]+\.(?:c|cc|cpp|cxx|h|hh|hpp|o)(?![^\s()])`
const STARTS_WITH_NAME = new RegExp(`^${NAME}`)
/** Aligning more changed words than this takes too long. */
const MAX_EDITS = 3000

const CMAKE_FILE = /(^|\/)CMake(Lists\.txt|Presets\.json)$|\.cmake$/i
const CMAKE_OUTPUT = /(^|\/)CMakeFiles\/|(cmake_install|CTestTestfile)\.cmake$/

export const isCMake = (path: string) => CMAKE_FILE.test(path) && !CMAKE_OUTPUT.test(path)
export const isBuildFile = (path: string) => isCMake(path) || /(^|\/)((GNU)?makefile|[^/]+\.mk)$/i.test(path)

/** A list of source files is one token. In a Makefile it ends with its line, since the next may be a command. */
function tokensOf(path: string, text: string): string[] {
  const gap = isCMake(path) ? String.raw`\s+` : String.raw`(?:[ \t]|\\\r?\n)+`
  return text.match(new RegExp(String.raw`${NAME}(?:${gap}${NAME})*|[^\s()]+|\s+|[()]`, 'g')) ?? []
}

const isList = (token: string) => STARTS_WITH_NAME.test(token)
const namesOf = (list: string) => list.split(/[\s\\]+/)
const isTest = (name: string) => isTestPath(name.replace(/\.o$/, '.c'))

/** The delivered sources, with the tests that were listed at the start. */
function pinList(start: string, delivered: string): string {
  const tests = namesOf(start).filter(isTest)
  if (tests.join() === namesOf(delivered).filter(isTest).join()) return delivered
  return [...namesOf(delivered).filter((name) => !isTest(name)), ...tests].join(' ') || start
}

/** A build file as it was at the start, but for the names in its lists of source files, which work has to change. */
export function pinBuildFile(path: string, start: string, delivered: string): string {
  const before = tokensOf(path, start)
  const changes = diffArrays(before, tokensOf(path, delivered), {
    comparator: (one, other) => one === other || (isList(one) && isList(other)),
    maxEditLength: MAX_EDITS,
  })
  const aligned = changes?.flatMap(({ added, value }) => (added ? [] : value)) ?? before
  return before.map((token, at) => (isList(token) ? pinList(token, aligned[at] ?? token) : token)).join('')
}
