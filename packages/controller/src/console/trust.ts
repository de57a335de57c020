import type { Standing, Trust } from 'longloop/console'
import { openTasks, requiredCriteria, type Run } from 'longloop/run'
import type { CriterionResult } from 'longloop/schema'

const PASSED_BY: Record<CriterionResult['basis'], Standing> = {
  census: 'proven',
  'exit-code': 'proven',
  model: 'model-judged',
  person: 'accepted',
  none: 'undecided',
}

export const resultOf = (run: Run, id: string) => run.verdict.criteria.find((result) => result.id === id)

/** No required check is red, and yet the gate holds the work back: a veto, a frozen path, a stub or the like. */
function isObjected({ state, verdict, contract }: Run): boolean {
  if (state === 'done' || !verdict.findings.some(({ enforced, status }) => enforced && status !== 'pass'))
    return false
  const required = new Set(requiredCriteria(contract).map(({ id }) => id))
  const statuses = verdict.criteria.filter(({ id }) => required.has(id)).map(({ status }) => status)
  return state !== 'draft' && statuses.includes('pass') && !statuses.includes('fail')
}

export function standingOf(run: Run, id: string, stale: boolean): Standing {
  const result = resultOf(run, id)
  const outdated = stale || (run.verdictSuperseded && run.state !== 'done')
  if (run.accepted.includes(id) && result?.status !== 'pass') return 'accepted'
  if (result?.status !== 'pass') return result?.status === 'fail' ? 'failing' : 'undecided'
  if (outdated) return 'stale'
  const standing = PASSED_BY[result.basis]
  return standing === 'proven' && isObjected(run) ? 'objected' : standing
}

/** The weakest thing that the Run's result rests on. */
export function trustOf(run: Run, stale: boolean): Trust {
  if (run.state !== 'done') {
    if (!stale && isObjected(run)) return 'objected'
    const planFinished = run.plan.length > 0 && openTasks(run).length === 0
    return planFinished && (stale || run.verdict.status !== 'pass') ? 'plan-only' : 'unproven'
  }
  if (stale) return 'stale'
  const standings = run.contract.acceptance.map(({ id }) => standingOf(run, id, false))
  if (run.reason === 'accepted' || standings.includes('accepted')) return 'accepted'
  return standings.includes('model-judged') ? 'model-judged' : 'proven'
}
