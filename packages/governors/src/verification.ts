import { isVerdictCurrent, openTasks, type Run, uncheckedCriteria, withoutEvidence } from 'longloop/run'
import type { Decision, Trigger } from 'longloop/schema'
import { listOf } from 'longloop/util'
import { hasVerificationAllowance } from './budget.ts'
import { isOverdue } from './progress.ts'

/** Green checks alone would finish the Run. */
export const needsNoClaim = (run: Run, outOfBudget: boolean) =>
  uncheckedCriteria(run).length === 0 && (outOfBudget || openTasks(run).length === 0)

/** The only way to `done` that needs no person. */
export function completion(run: Run, outOfBudget: boolean): Decision | undefined {
  if (run.verdict.status !== 'pass' || !isVerdictCurrent(run)) return undefined
  const { verified } = run.pending
  if (verified !== 'claim' && verified !== 'tool' && !needsNoClaim(run, outOfBudget)) return undefined
  if (run.history.audits < run.contract.review && !outOfBudget && hasVerificationAllowance(run))
    return { kind: 'audit', why: `The gate is green, so gap audit ${run.history.audits + 1} begins.` }
  const reason = run.accepted.length > 0 ? 'accepted' : 'verified'
  return { kind: 'stop', state: 'done', reason, why: 'Every required criterion passed.' }
}

/** A fact that turns a claim back before any check runs. */
function challenge(run: Run): string | undefined {
  if (run.streaks.challenges >= run.policy.challenges) return undefined
  if (run.history.refusedTree === run.tree && !run.dispute)
    return 'nothing has changed since the last refusal'
  const unsupported = withoutEvidence(run, uncheckedCriteria(run)).map(({ id }) => id)
  return unsupported.length > 0 ? `there is no check and no evidence for ${listOf(unsupported)}` : undefined
}

const WHY: Record<Trigger, string> = {
  claim: 'The gate runs on the claim.',
  tool: 'The gate runs because the agent asked.',
  plan: 'The gate runs because the plan is complete.',
  person: 'The gate runs because a person asked.',
  final: 'The budget is spent, so the gate runs a last time.',
  round: 'The gate runs on the changed workspace.',
}

function cheapestCheck({ preflight, contract }: Run): string[] {
  return preflight.verdict.criteria
    .filter(({ id }) => contract.acceptance.some((criterion) => criterion.id === id && criterion.check))
    .toSorted((a, b) => (a.durationMs ?? 0) - (b.durationMs ?? 0))
    .slice(0, 1)
    .map(({ id }) => id)
}

/** Whether the gate is due. Each trigger fires at most once between two rounds. */
export function verification(run: Run, outOfBudget: boolean): Decision | undefined {
  const { pending, history } = run
  const couldFinish = needsNoClaim(run, outOfBudget)
  const verify = (trigger: Trigger, evaluate: boolean): Decision => ({
    kind: 'verify',
    trigger,
    evaluate,
    why: WHY[trigger],
  })

  if (pending.claim) {
    const fact = outOfBudget ? undefined : challenge(run)
    return fact ? { kind: 'challenge', why: `The claim was refused: ${fact}.` } : verify('claim', true)
  }
  if (pending.verify) return verify(pending.verify, couldFinish || pending.verify === 'person')
  const settled = isVerdictCurrent(run) && !(couldFinish && run.verdict.scope === 'checks')
  if (outOfBudget) return settled || pending.verified === 'final' ? undefined : verify('final', couldFinish)
  if (isVerdictCurrent(run) || (pending.verified && pending.verified !== 'tool')) return undefined
  if (run.preflight.quick) return verify('round', couldFinish)

  const roundsSince = run.rounds.length - history.verifiedRound
  const unassessed = run.rounds.at(-1)?.stall === undefined
  if (unassessed && isOverdue(run) && run.signals.gains.length === 0) return verify('round', couldFinish)
  const only = roundsSince >= run.policy.slowCheckEvery ? cheapestCheck(run) : []
  if (only.length === 0) return undefined
  return {
    kind: 'verify',
    trigger: 'round',
    evaluate: false,
    only,
    why: `The cheapest check runs, after ${roundsSince} rounds.`,
  }
}
