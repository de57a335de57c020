import { DIMENSIONS, expectationsOf, formatCommand, requiredCriteria, type Run } from 'longloop/run'
import type { Amendment, Budget, Contract, Criterion, Dimension } from 'longloop/schema'
import { LongLoopError } from 'longloop/util'
import { type DriverConfig, withLimits } from '../config.ts'
import { assertAgentIdle } from './agent-idle.ts'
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

/** The worker can read the record of an amendment, so a hidden check goes unnamed. */
function termsOf(criterion: Criterion): string {
  const { statement, check, hidden, weight } = criterion
  const proof = hidden
    ? ['hidden check']
    : check
      ? [formatCommand(check), ...expectationsOf(criterion)]
      : ['no check']
  return `"${statement}" (${[...proof, ...(weight === 'required' ? [] : [weight])].join(', ')})`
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
  const former = acceptance.find((criterion) => criterion.id === id)
  const statement = former?.statement
  if (id && !former) throw new LongLoopError('bad-input', `The contract has no criterion ${id}.`)
  const others = accepted.filter((other) => other !== id)

  switch (amendment.kind) {
    case 'change': {
      const criterion = { ...amendment.criterion, id, origin: 'given' as const }
      const terms = { acceptance: acceptance.map((old) => (old.id === id ? criterion : old)) }
      return changed(
        terms,
        `changed ${id} from ${former && termsOf(former)} to ${termsOf(criterion)}`,
        others,
      )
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
  assertAgentIdle(desk, run, 'An amendment')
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
  const objective = terms.contract.acceptance.at(contract.acceptance.length)
  if (objective)
    changes.push(
      `left no check that can show the objective, so it is ${objective.id}, under ${terms.contract.assurance} assurance`,
    )
  journal.append({ type: 'amended', changes, accepted, ...terms })
  return changes
}
