import { relative, resolve } from 'node:path'
import type { ToolCall } from 'longloop'
import type { Contract } from 'longloop/schema'
import { matcherOf } from './paths.ts'
import { namingIn } from './tree/case.ts'
import { leadsOut, slashed } from './tree/paths.ts'
import { pathsChangedBy } from './writes.ts'

/** Why a tool call must not run. This is only an early warning: the gate compares content. */
export function guardFrozen({ freeze }: Contract, call: ToolCall, workspace: string): string | undefined {
  if (freeze.length === 0) return undefined
  const nameOf = namingIn(workspace)
  const isFrozen = matcherOf(freeze.map(nameOf))
  const path = pathsChangedBy(call)
    .map((target) => slashed(relative(workspace, resolve(workspace, target))))
    .find((target) => target !== '' && !leadsOut(target) && isFrozen(nameOf(target)))
  return (
    path &&
    `${path} is frozen by the contract, and the gate fails while it differs from the start. ` +
      'If the work cannot be done without changing it, call run_block with kind "dispute".'
  )
}
