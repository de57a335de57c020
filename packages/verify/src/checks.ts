import { formatCommand } from 'longloop/run'
import type { Command, Contract, Criterion } from 'longloop/schema'

/** A command with what it must show. A criterion that has a check is one. */
export type Check = Pick<Criterion, 'expect' | 'timeout' | 'report' | 'hidden'> & { check: Command }

export const hasCheck = <Item extends { check?: Command }>(item: Item): item is Item & Check =>
  item.check !== undefined

/** Equal for two checks that run alike. */
export const idOf = ({ check, expect, report, hidden }: Check) =>
  JSON.stringify([check, expect?.exit ?? 0, expect?.stdout, expect?.file, report, hidden])

const spelling = (command: Command) =>
  formatCommand(command)
    .trim()
    .replace(/^(npm|pnpm|yarn) run /, '$1 ')
    .replace(/^python3? -m /, '')

/** Those of `others` that repeat neither each other nor a command in `known`. */
export function withoutRepeats<Item extends Check>(others: Item[], known: Check[]): Item[] {
  const seen = new Set(known.map(({ check }) => spelling(check)))
  return others.filter(({ check }) => !seen.has(spelling(check)) && seen.add(spelling(check)))
}

export const contractChecks = (contract: Contract): Check[] => [
  ...contract.acceptance.filter(hasCheck),
  ...contract.deliverables.filter(hasCheck),
]
