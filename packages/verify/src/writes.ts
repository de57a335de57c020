// The paths that a tool call would change, as far as reading the call can tell.
import type { ToolCall } from 'longloop'
import { z } from 'zod'
import { bash, type Dialect, invocationsOf, pathFrom, powerShell, programOf } from './shell/index.ts'

const Args = z.looseObject({
  file_path: z.string().optional(),
  path: z.string().optional(),
  command: z.string().optional(),
  workdir: z.string().optional(),
})

/** The operands that a program changes. Those of any other program are left to the content hashes. */
function changedByProgram(words: string[]): string[] {
  const operands = words.slice(1).filter((word) => !word.startsWith('-'))
  switch (programOf(words)) {
    case 'rm':
    case 'unlink':
    case 'mv':
    case 'tee':
    case 'truncate':
      return operands
    case 'cp':
    case 'ln':
      return words.includes('-t') ? [] : operands.slice(-1)
    case 'sed':
    case 'perl':
      return words.some((word) => /^(-[pnrE0]*i|--in-place)/.test(word)) ? operands.slice(1) : []
    case 'git':
      return ['rm', 'mv'].includes(operands[0] ?? '') ? operands.slice(1) : []
    default:
      return []
  }
}

/** Cmdlets and their aliases, by the parameters whose paths they change. */
const CMDLETS: [RegExp, ('path' | 'destination')[]][] = [
  [/^(remove-item|ri|rm|rmdir|rd|del|erase|rename-item|rni|ren|new-item|ni)$/i, ['path']],
  [/^((set|add|clear)-content|ac|clc|out-file|tee-object|tee)$/i, ['path']],
  [/^(move-item|mi|mv|move)$/i, ['path', 'destination']],
  [/^(copy-item|cpi|cp|copy)$/i, ['destination']],
]
const SWITCH = /^-(r(ec\w*)?|fo\w*|append|no\w+|passthru|verbose|\w+:.*)$/i

function changedByCmdlet([name = '', ...args]: string[]): string[] | undefined {
  const changed = CMDLETS.find(([names]) => names.test(name))?.[1]
  if (!changed) return undefined
  if (args.some((word) => /^-whatif$/i.test(word))) return []
  const words = args.filter((word) => !SWITCH.test(word))
  const valueOf = (parameter: RegExp) => words.find((_, index) => parameter.test(words[index - 1] ?? ''))
  const positional = words.filter(
    (word, index) => ![word, words[index - 1]].some((each) => each?.[0] === '-'),
  )
  const path = valueOf(/^-(literal|file)?path$/i) ?? positional.shift()
  const bound = { path, destination: valueOf(/^-dest/i) ?? positional.shift() }
  return changed.flatMap((parameter) => bound[parameter]?.split(/, */) ?? [])
}

function changedByLine(line: string, workdir: string, dialect: Dialect): string[] {
  return invocationsOf(line, '.', dialect).flatMap(({ words, writes, cwd, dialect: spoken }) =>
    [...writes, ...((spoken === powerShell ? changedByCmdlet(words) : undefined) ?? changedByProgram(words))]
      .filter((path) => !path.includes('$'))
      .map((path) => pathFrom(cwd, path))
      .filter((path) => !path.includes('$'))
      .map((path) => pathFrom(workdir.replaceAll('\\', '/'), path)),
  )
}

/** A file's header in the `*** Begin Patch` format, or the two of a unified diff. */
const PATCHED_FILE =
  /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)|^--- (?:a\/)?([^\t\r\n]+).*\r?\n\+\+\+ (?:b\/)?([^\t\r\n]+).*\r?\n@@/gm

const changedByPatch = (patch: string) =>
  [...patch.matchAll(PATCHED_FILE)]
    .flatMap((match) => match.slice(1).filter(Boolean))
    .map((path) => path.trim())

/** Each is absolute, or relative to the workspace. */
export function pathsChangedBy({ name, args }: ToolCall): string[] {
  const { file_path, path, command = '', workdir = '.', ...others } = Args.safeParse(args).data ?? {}
  if (name === 'write' || name === 'edit') return file_path ? [file_path] : []
  if (name === 'str_replace_editor') return path && command !== 'view' ? [path] : []
  if (name === 'bash') return changedByLine(command, workdir, bash)
  if (name === 'pwsh') return changedByLine(command, workdir, powerShell)
  // Plugins offer such tools under many names, and call the patch `patch`, `input` or `diff`.
  if (/patch/i.test(name))
    return Object.values(others).flatMap((value) => (typeof value === 'string' ? changedByPatch(value) : []))
  return []
}
