import type { Standing, Trust } from 'longloop/console'
import { openTasks, type Run } from 'longloop/run'
import type { CriterionResult } from 'longloop/schema'

const PASSED_BY: Record<CriterionResult['basis'], Standing> = {
  census: 'proven',
  'exit-code': 'proven',
  model: 'model-judged',
  person: 'accepted',
  none: 'undecided',
}

export const resultOf = (run: Run, id: string) => run.verdict.criteria.find((result) => result.id === id)

export function standingOf(run: Run, id: string, stale: boolean): Standing {
  const result = resultOf(run, id)
  const outdated = stale || (run.verdictSuperseded && run.state !== 'done')
  if (run.accepted.includes(id) && result?.status !== 'pass') return 'accepted'
  if (result?.status === 'pass') return outdated ? 'stale' : PASSED_BY[result.basis]
  return result?.status === 'fail' ? 'failing' : 'undecided'
}

/** The weakest thing that the Run's result rests on. */
export function trustOf(run: Run, stale: boolean): Trust {
  if (run.state !== 'done') {
    const planFinished = run.plan.length > 0 && openTasks(run).length === 0
    return planFinished && (stale || run.verdict.status !== 'pass') ? 'plan-only' : 'unproven'
  }
  if (stale) return 'stale'
  const standings = run.contract.acceptance.map(({ id }) => standingOf(run, id, false))
  if (run.reason === 'accepted' || standings.includes('accepted')) return 'accepted'
  return standings.includes('model-judged') ? 'model-judged' : 'proven'
}
