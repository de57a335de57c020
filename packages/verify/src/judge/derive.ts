import { posix } from 'node:path'
import type { Digest } from 'longloop/schema'
import type { Project } from '../project.ts'
import type { TreeFile } from '../tree/index.ts'
import { isCode, isConfigPath, isTestPath } from './kinds.ts'
import { partOf } from './parts.ts'
import type { Reach } from './reach.ts'
import { testModules } from './rust.ts'

/** Whatever decides the checks' outcome, as it was in one snapshot. */
export interface Judge {
  snapshot: Digest
  /** Pinned whole. */
  files: TreeFile[]
  /** Files pinned by key or by region, which held such a part. */
  parted: string[]
  /** Paths that a command would use if they existed. */
  absent: string[]
  scripts: string[]
  programs: string[]
}

const IMPORTS_FRAMEWORK =
  /(from|require\(|import)\s*['"](vitest|node:test|chai|expect|should|@jest\/globals|@testing-library\/[\w/-]+)['"]|^\s*(import|from)\s+(pytest|unittest)\b/m
const IMPORTS_ASSERT = /['"](node:)?assert(\/strict)?['"]|^\s*(assert\s|raise AssertionError)/m
const HELPER_NAME = /test|assert|expect|matcher|check|verify|support|helper/i
const USES_GO_TESTING = /\btesting\.TB?\b/
const SETUP_KEY =
  /(?:setupFiles\w*|global(?:Setup|Teardown)|require|testEnvironment|reporters?)['"]?\s*[:=]\s*(\[[^\]]*\]|.*)/g
const ENDINGS = ['', '.js', '.ts', '.mjs', '.cjs', '.mts', '.tsx', '.jsx', '/index.js', '/index.ts']

/** The project's files that `text` names: by import, or as any quoted path. */
function filesNamedIn(text: string, from: string, { files, fileNames, layout }: Project): string[] {
  const quoted = [...text.matchAll(/['"`](?:<rootDir>\/)?([\w@./-]*[./][\w./-]+)['"`]/g)].flatMap(
    ([, name = '']) => [...ENDINGS.map((ending) => name + ending), name.replace(/js(x?)$/, 'ts$1')],
  )
  const modules = [...text.matchAll(/^\s*(?:from|import)\s+(\.*)([\w.]+)/gm)].map(
    ([, dots = '', name = '']) =>
      `${'../'.repeat(Math.max(0, dots.length - 1))}${name.replaceAll('.', '/')}.py`,
  )
  const names = from.endsWith('.py') ? [...quoted, ...modules] : quoted
  // Resolving is the dear part, and few of these end in the name of any file.
  return [...new Set(names)]
    .filter((name) => fileNames.has(posix.basename(name)))
    .flatMap((name) => [layout.resolve(posix.dirname(from), name), layout.resolve(name)])
    .filter((path) => files.has(path))
}

/** Tests import source and helpers alike. A helper is told by its use of the test framework. */
function isHelper(path: string, text: string): boolean {
  if (text.includes('import.meta.vitest')) return false
  if (IMPORTS_FRAMEWORK.test(text)) return !/^(src|lib)\//.test(path) || HELPER_NAME.test(path)
  return IMPORTS_ASSERT.test(text) && /test|assert|expect|matcher/i.test(posix.basename(path))
}

/** Adds the helpers, set-up files and further scripts that the judge's own files lead to. */
async function addHelpers(paths: Set<string>, reached: Set<string>, project: Project): Promise<void> {
  const considered = new Set<string>()
  for (const path of paths) {
    const isConfig = isConfigPath(path) || reached.has(path)
    if (!isCode(path) && !isConfig) continue
    const text = (await project.read(path)) ?? ''
    const setUp = isConfig ? [...text.matchAll(SETUP_KEY)].map(([, value]) => value).join('\n') : ''
    for (const named of filesNamedIn(setUp, path, project)) paths.add(named)
    for (const named of filesNamedIn(text, path, project)) {
      const isTool = isConfig && /^(\.\.\/)*(scripts?|tools|ci|config)\//.test(named)
      if (isTool || (!isCode(named) && /expected|golden|cases/i.test(named))) paths.add(named)
      if (paths.has(named) || considered.has(named) || !isCode(named)) continue
      considered.add(named)
      if (isHelper(named, (await project.read(named)) ?? '')) paths.add(named)
    }
  }
}

/** A runner also reports tests that live in source: doctests, and Vitest's in-source tests. */
async function isWholeTest(path: string, project: Project): Promise<boolean> {
  const text = isCode(path) ? await project.read(path) : undefined
  if (text === undefined) return false
  return path.endsWith('.py') ? /^\s*(async\s+)?def test/m.test(text) : !text.includes('import.meta.vitest')
}

/** Go and Rust keep test code among the source: a package of helpers, or a module behind `#[cfg(test)]`. */
async function compiledHelpers(project: Project, parted: string[]): Promise<string[]> {
  const modules = new Set<string>()
  for (const path of parted.filter((each) => each.endsWith('.rs')))
    for (const name of testModules((await project.read(path)) ?? ''))
      modules.add(posix.join(path.replace(/(\b(lib|main|mod))?\.rs$/, ''), name))
  const isInModule = (stem: string): boolean =>
    modules.has(stem) || (stem.includes('/') && isInModule(posix.dirname(stem)))
  const helpers: string[] = []
  for (const path of project.files.keys()) {
    const mayHelpGo = /(?<!_test)\.go$/.test(path) && HELPER_NAME.test(path)
    if (mayHelpGo && USES_GO_TESTING.test((await project.read(path)) ?? '')) helpers.push(path)
    if (path.endsWith('.rs') && isInModule(path.slice(0, -'.rs'.length))) helpers.push(path)
  }
  return helpers
}

/** `reported` are the files that the runners found tests in, wherever those lie. */
export async function deriveJudge(project: Project, reaches: Reach[], reported: string[]): Promise<Judge> {
  const union = (pick: (reach: Reach) => Set<string>) => new Set(reaches.flatMap((reach) => [...pick(reach)]))
  const reached = union((reach) => reach.files)
  const scripts = [...union((reach) => reach.scripts)]
  const all = [...project.files.keys()]
  const paths = new Set(all.filter((path) => reached.has(path) || isTestPath(path) || isConfigPath(path)))
  for (const path of reported) if (!paths.has(path) && (await isWholeTest(path, project))) paths.add(path)
  await addHelpers(paths, reached, project)

  const parted: string[] = []
  for (const path of all) {
    const part = partOf(path, scripts)
    if (part && !isTestPath(path)) paths.delete(path)
    if (part && !paths.has(path) && part.of((await project.read(path)) ?? '') !== '') parted.push(path)
  }
  for (const path of await compiledHelpers(project, parted)) paths.add(path)
  return {
    snapshot: project.snapshot,
    files: [...paths].flatMap((path) => project.files.get(path) ?? []),
    parted: parted.filter((path) => !paths.has(path)),
    absent: [...reached].filter((path) => !project.files.has(path)),
    scripts,
    programs: [...union((reach) => reach.programs)],
  }
}

/** The judge's files, without the tests of other packages in a monorepo. */
export const judgePaths = ({ files, parted }: Judge): string[] =>
  [...files.map(({ path }) => path), ...parted].filter((path) => !path.startsWith('../') || !isTestPath(path))

export const emptyJudge = (snapshot: Digest): Judge => ({
  snapshot,
  files: [],
  parted: [],
  absent: [],
  scripts: [],
  programs: [],
})
