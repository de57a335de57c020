import { isWithin } from 'longloop/paths'
import { DIMENSIONS, formatCommand, requiredCriteria, type Run } from 'longloop/run'
import type { Amendment, Budget, Contract, Dimension } from 'longloop/schema'
import { LongLoopError } from 'longloop/util'
import { type DriverConfig, withLimits } from '../config.ts'
import type { Sitting } from './desk.ts'

interface Amended {
  contract: Contract
  accepted: string[]
  /** What was done, in words. */
  change: string
}

function budgetChange(before: Budget, after: Budget): string {
  const limits = (Object.keys(DIMENSIONS) as Dimension[])
    .filter((name) => after[name] !== before[name])
    .map((name) => `${DIMENSIONS[name].label} ${DIMENSIONS[name].format(after[name] ?? 0)}`)
  const ending = after.onExhaust === before.onExhaust ? [] : [`onExhaust ${after.onExhaust}`]
  return `set the budget to ${[...limits, ...ending].join(', ') || 'what it was'}`
}

function amendOnce(
  { contract, accepted }: Omit<Amended, 'change'>,
  amendment: Amendment,
  config: DriverConfig,
): Amended {
  const { acceptance } = contract
  const changed = (terms: Partial<Contract>, change: string, stillAccepted = accepted) => ({
    contract: { ...contract, ...terms },
    accepted: stillAccepted,
    change,
  })
  const id = 'id' in amendment ? amendment.id.toUpperCase() : ''
  const statement = acceptance.find((criterion) => criterion.id === id)?.statement
  if (id && statement === undefined)
    throw new LongLoopError('bad-input', `The contract has no criterion ${id}.`)
  const others = accepted.filter((other) => other !== id)

  switch (amendment.kind) {
    case 'change': {
      const criterion = { ...amendment.criterion, id, origin: 'given' as const }
      const check = criterion.check ? ` (${formatCommand(criterion.check)})` : ''
      const terms = { acceptance: acceptance.map((old) => (old.id === id ? criterion : old)) }
      return changed(terms, `changed ${id} from "${statement}" to "${criterion.statement}"${check}`, others)
    }
    case 'withdraw':
      return changed(
        { acceptance: acceptance.filter((old) => old.id !== id) },
        `withdrew ${id} ("${statement}")`,
        others,
      )
    case 'accept':
      return changed({}, `accepted ${id} ("${statement}")`, [...others, id])
    case 'accept-judge':
      return changed({}, 'accepted the changed judge')
    case 'freeze':
      return changed({ freeze: [...contract.freeze, amendment.path] }, `froze ${amendment.path}`)
    case 'thaw': {
      const freeze = contract.freeze.filter((path) => path !== amendment.path)
      return changed({ freeze, thaw: [...contract.thaw, amendment.path] }, `thawed ${amendment.path}`)
    }
    case 'excuse':
      return changed({ excuse: [...contract.excuse, amendment.test] }, `excused ${amendment.test}`)
    case 'budget': {
      const budget = withLimits(contract.budget, amendment.budget, config)
      return changed({ budget }, budgetChange(contract.budget, budget))
    }
  }
}

/**
 * The agent's shell can reach the same channels as a person, so a request that only a person may make
 * is believed only while no agent of the workspace is at work.
 */
export function assertAgentIdle({ desk, journal: { run } }: Sitting, request: string): void {
  const sessions =
    desk.host?.sessions().filter(({ id, cwd }) => id === run.session || isWithin(run.workspace, cwd)) ?? []
  if (sessions.some((session) => session.isBusy() || session.liveJobs().length > 0))
    throw new LongLoopError(
      'refused',
      `${request} has to wait while a turn, subagent or job of the agent is running. Pause the Run, or let it end.`,
    )
}

/** What the verdict leaves to a person, as amendments. */
export function reviewAmendments({ id, verdict: { review } }: Run): Amendment[] {
  if (!review)
    throw new LongLoopError(
      'refused',
      `${id} has nothing waiting for review. To accept one criterion, name it.`,
    )
  const criteria = review.criteria.map((criterion): Amendment => ({ kind: 'accept', id: criterion }))
  return review.judge ? [{ kind: 'accept-judge' }, ...criteria] : criteria
}

export const accepts = (amendments: Amendment[]) => amendments.some(({ kind }) => kind.startsWith('accept'))

/** Applies all of the amendments or none. Returns them in words. */
export async function amend(sitting: Sitting, amendments: Amendment[]): Promise<string[]> {
  const { desk, caller, journal, gate } = sitting
  const { run } = journal
  assertAgentIdle(sitting, 'An amendment')
  if (accepts(amendments)) {
    await gate.observe()
    if (run.tree !== run.verdict.tree)
      throw new LongLoopError(
        'refused',
        `The verdict of ${run.id} is stale, so you would accept work that you have not seen. Verify it first.`,
      )
  }
  const changes: string[] = []
  let amended: Omit<Amended, 'change'> = run
  for (const amendment of amendments) {
    const next = amendOnce(amended, amendment, desk.config)
    changes.push(next.change)
    amended = next
  }
  const { contract, accepted } = amended
  if (requiredCriteria(contract).length === 0)
    throw new LongLoopError('refused', 'That would leave no required criterion. Stop the Run instead.')

  if (amendments.every(({ kind }) => kind === 'budget')) {
    journal.append({ type: 'amended', changes, contract, accepted })
    return changes
  }
  const judgeFrom = amendments.some(({ kind }) => kind === 'accept-judge') ? run.verdict.tree : undefined
  const terms = await gate.verifier.repin({ from: run, contract, judgeFrom }, desk.gateContext(caller))
  journal.append({ type: 'amended', changes, accepted, ...terms })
  return changes
}
