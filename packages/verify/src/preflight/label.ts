import { formatCommand } from 'longloop/run'
import type { Contract, Criterion } from 'longloop/schema'
import { clip, oneLine } from 'longloop/util'
import { type Check, hasCheck, idOf } from '../checks.ts'

export const criteriaOf = (contract: Contract, check: Check): Criterion[] =>
  contract.acceptance.filter((criterion) => hasCheck(criterion) && idOf(criterion) === idOf(check))

export function labelOf(contract: Contract, check: Check): string {
  const ids = criteriaOf(contract, check).map(({ id }) => id)
  const command = `\`${clip(oneLine(formatCommand(check.check)), 120)}\``
  return ids.length > 0 ? `${ids.join(', ')} (${command})` : command
}
