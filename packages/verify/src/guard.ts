import { isAbsolute, relative, resolve, sep } from 'node:path'
import type { Contract } from 'longloop/schema'
import { z } from 'zod'
import { matcherOf } from './paths.ts'
import { type Invocation, invocationsOf, programOf } from './shell.ts'

const Args = z.object({
  file_path: z.string().optional(),
  path: z.string().optional(),
  command: z.string().optional(),
  workdir: z.string().optional(),
})

/** The operands that a program changes. Those of any other program are left to the content hashes. */
function changedBy({ words }: Invocation): string[] {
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

function targetsOf(name: string, args: z.infer<typeof Args>, workspace: string): string[] {
  if (name === 'write' || name === 'edit') return args.file_path ? [args.file_path] : []
  if (name === 'str_replace_editor') return args.path && args.command !== 'view' ? [args.path] : []
  if (name !== 'bash') return []
  return invocationsOf(args.command ?? '', resolve(workspace, args.workdir ?? '.')).flatMap((invocation) =>
    [...invocation.writes, ...changedBy(invocation)]
      .map((path) => (path.includes('$') ? sep : resolve(invocation.cwd, path)))
      .filter((path) => !path.includes('$')),
  )
}

/** Why a tool call must not run. This is only an early warning: the gate compares content. */
export function guardFrozen(
  { freeze }: Contract,
  call: { name: string; args: unknown },
  workspace: string,
): string | undefined {
  const args = Args.safeParse(call.args)
  if (freeze.length === 0 || !args.success) return undefined
  const isFrozen = matcherOf(freeze)
  const path = targetsOf(call.name, args.data, workspace)
    .map((target) => relative(workspace, resolve(workspace, target)).split(sep).join('/'))
    .find((target) => target !== '' && !/^\.\.(\/|$)/.test(target) && !isAbsolute(target) && isFrozen(target))
  return (
    path &&
    `${path} is frozen by the contract, and the gate fails while it differs from the start. ` +
      'If the work cannot be done without changing it, call run_block with kind "dispute".'
  )
}
