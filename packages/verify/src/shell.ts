import { posix } from 'node:path'
import type { Command } from 'longloop/schema'
import { type Command as CommandNode, parse } from 'unbash'

/** One program that a command line would start. */
export interface Invocation {
  /** The program and its arguments, unquoted and unexpanded, without wrappers such as `env` or `npx`. */
  words: string[]
  /** Files that its output is redirected to. */
  writes: string[]
  /** Where it runs, after any `cd` before it. */
  cwd: string
}

const WRAPPER =
  /^(env|cross-env|exec|command|time|nice|sudo|npx|pnpx|bunx|uvx|c8|nyc|xvfb-run|timeout|(npm|pnpm|yarn) exec|(uv|poetry|pipenv|pdm) run)$/
const WRAPPER_OPTION = /^(-|\w+=|[\d.]+[smh]?$)/
const SHELL = /^(ba|da|z)?sh$/

export const programOf = (words: string[]) => posix.basename(words[0] ?? '')

function unwrap(words: string[]): string[] {
  const length = [2, 1].find((count) => WRAPPER.test(words.slice(0, count).join(' ')))
  if (length === undefined) return words
  const start = words.findIndex((word, index) => index >= length && !WRAPPER_OPTION.test(word))
  return start === -1 ? [] : unwrap(words.slice(start))
}

function* commandsIn(node: unknown): Generator<CommandNode | { type: 'Subshell' | 'SubshellEnd' }> {
  if (typeof node !== 'object' || node === null) return
  const type = 'type' in node ? node.type : undefined
  if (type === 'Subshell') yield { type }
  for (const child of Object.values(node)) yield* commandsIn(child)
  if (type === 'Subshell') yield { type: 'SubshellEnd' }
  if (type === 'Command') yield node as CommandNode
}

const joinPath = (cwd: string, path: string) => (posix.isAbsolute(path) ? path : posix.join(cwd, path))

function expand(invocation: Invocation): Invocation[] {
  const { words, cwd } = invocation
  const flag = SHELL.test(programOf(words)) ? words.findIndex((word) => /^-\w*c$/.test(word)) : -1
  return [invocation, ...(flag === -1 ? [] : invocationsOf(words[flag + 1] ?? '', cwd))]
}

/** What a command would start, as far as reading it can tell. Nothing is run. */
export function invocationsOf(command: Command, start: string): Invocation[] {
  if (typeof command !== 'string') return expand({ words: unwrap(command), writes: [], cwd: start })
  const invocations: Invocation[] = []
  const outer: string[] = []
  let cwd = start
  // The parser fills in parts lazily, and serialising is how it hands over the whole tree.
  for (const node of commandsIn(JSON.parse(JSON.stringify(parse(command))))) {
    if (node.type !== 'Command') {
      if (node.type === 'Subshell') outer.push(cwd)
      else cwd = outer.pop() ?? start
      continue
    }
    const parts = [...node.prefix, ...(node.name ? [node.name] : []), ...node.suffix]
    const words = unwrap(parts.flatMap((part) => (part.type === 'Word' ? part.value : [])))
    const writes = parts.flatMap((part) =>
      part.type === 'Redirect' && /^&?>[>|]?$/.test(part.operator) && part.target ? part.target.value : [],
    )
    if (words[0] === 'cd') cwd = joinPath(cwd, words[1] ?? '.')
    else invocations.push(...expand({ words, writes, cwd }))
  }
  return invocations
}
