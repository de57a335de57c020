import { posix, win32 } from 'node:path'
import type { Command } from 'longloop/schema'
import { bash } from './bash.ts'
import type { Dialect, Statement } from './dialect.ts'
import { powerShell } from './powershell.ts'

/** The shell that runs a check, as it is the one that DSH gives the agent. */
export const CHECK_SHELL = process.platform === 'win32' ? powerShell : bash

/** One program that a command line would start, without wrappers such as `env` or `npx`. */
export interface Invocation extends Statement {
  /** Where it runs, after any `cd` before it. */
  cwd: string
  dialect: Dialect
}

const WRAPPER =
  /^(env|cross-env|exec|command|time|nice|sudo|npx|pnpx|bunx|uvx|c8|nyc|xvfb-run|timeout|(npm|pnpm|yarn) exec|(uv|poetry|pipenv|pdm) run)$/
const WRAPPER_OPTION = /^(-|\w+=|[\d.]+[smh]?$)/
const CHANGES_FOLDER = /^(cd|chdir|sl|set-location)$/i
const PUSHES_FOLDER = /^(pushd|push-location)$/i
const POPS_FOLDER = /^(popd|pop-location)$/i

/** Shells, each with the flag that gives it a line. */
const SHELLS = [
  { program: /^(ba|da|z)?sh$/, flag: /^-\w*c$/, dialect: bash },
  { program: /^(pwsh|powershell)$/i, flag: /^-c(ommand)?$/i, dialect: powerShell },
]

export const programOf = ([first = '']: string[]) => win32.basename(first).replace(/\.(exe|cmd)$/i, '')

function unwrap(words: string[]): string[] {
  const length = [2, 1].find((count) => WRAPPER.test(words.slice(0, count).join(' ')))
  if (length === undefined) return words
  const start = words.findIndex((word, index) => index >= length && !WRAPPER_OPTION.test(word))
  return start === -1 ? [] : unwrap(words.slice(start))
}

/** `path` from `folder`. Both are written with slashes, and either may start at a root or a drive. */
export const pathFrom = (folder: string, path: string) =>
  win32.isAbsolute(path) ? path : posix.join(folder, path)

function expand(invocation: Invocation): Invocation[] {
  const { words, cwd } = invocation
  const shell = SHELLS.find(({ program }) => program.test(programOf(words)))
  const line = words.find((_, index) => shell?.flag.test(words[index - 1] ?? ''))
  return [invocation, ...(line === undefined ? [] : invocationsOf(line, cwd, shell?.dialect))]
}

/** What a command would start, as far as reading it can tell. Nothing is run. */
export function invocationsOf(command: Command, start: string, dialect = CHECK_SHELL): Invocation[] {
  if (typeof command !== 'string') {
    const words = dialect === powerShell ? command.map((word) => word.replaceAll('\\', '/')) : command
    return expand({ words: unwrap(words), writes: [], cwd: start, dialect })
  }
  const invocations: Invocation[] = []
  const outer: string[] = []
  let cwd = start
  for (const step of dialect.read(command)) {
    const { words, writes } = typeof step === 'string' ? { words: [], writes: [] } : step
    const [first = '', ...args] = unwrap(words)
    if (step === 'enter-subshell' || PUSHES_FOLDER.test(first)) outer.push(cwd)
    if (step === 'leave-subshell' || POPS_FOLDER.test(first)) cwd = outer.pop() ?? start
    else if (CHANGES_FOLDER.test(first) || PUSHES_FOLDER.test(first)) cwd = pathFrom(cwd, args.at(-1) ?? '.')
    else if (words.length + writes.length > 0)
      invocations.push(...expand({ words: unwrap(words), writes, cwd, dialect }))
  }
  return invocations
}
