import { isVerdictCurrent, type Reason, type Run, STALL } from 'longloop/run'
import type { Decision } from 'longloop/schema'
import { clip, listOf } from 'longloop/util'
import { needsNoClaim } from './verification.ts'

const block = (reason: Reason, why: string): Decision => ({ kind: 'stop', state: 'blocked', reason, why })

/** Only a person stands between the Run and `done`. */
export function review(run: Run): Decision | undefined {
  const asked = run.verdict.review
  if (!asked || !isVerdictCurrent(run) || (asked.judge && !run.dispute)) return undefined
  if (run.pending.verified !== 'claim' && !(asked.judge && run.pending.verified && needsNoClaim(run, false)))
    return undefined
  const parts = [
    asked.judge && `The work passes only under a changed judge. ${asked.judge.summary}`,
    asked.criteria.length > 0 && `Nothing but a person can decide ${listOf(asked.criteria)}.`,
  ]
  return block('needs-review', parts.filter(Boolean).join(' '))
}

/** The reasons to block, in order of precedence. */
export function blockage(run: Run, now: number): Decision | undefined {
  const { pending, streaks, policy, dispute, wait } = run
  const refusedTooOften = streaks.refusedClaims >= policy.refusedClaims
  const stalled = streaks.stall >= STALL.block

  if (dispute && (refusedTooOften || stalled))
    return block('needs-review', `The agent disputes the checks: ${dispute.blocker}`)
  if (pending.question && (!run.canAsk || (wait?.on === 'person' && now >= wait.deadline)))
    return block('needs-human', `The agent asks: ${pending.question}`)
  if (pending.diagnosis?.needsPerson) return block('needs-human', pending.diagnosis.text)
  if (streaks.unrunnable >= policy.unrunnableChecks) {
    const detail = run.verdict.criteria.find(({ unrunnable }) => unrunnable)?.detail
    return block(
      'check-unrunnable',
      `A check could not start ${streaks.unrunnable} times in a row. ${detail}`,
    )
  }
  if (refusedTooOften)
    return block(
      'audit-unmet',
      `${streaks.refusedClaims} claims in a row were refused, with no test newly passing.`,
    )
  if (!stalled) return undefined
  const last = run.rounds.findLast(({ lastWords }) => lastWords)?.lastWords
  return block('stalled', streaks.stallWhy + (last ? ` The agent's last words: ${clip(last, 600)}` : ''))
}

/** The stall steps that the driver takes. The nudge and the replan are in the round message. */
export function stallStep({ pending, worker, contract }: Run): Decision | undefined {
  if (pending.escalation === STALL.diagnose)
    return { kind: 'diagnose', why: 'A read-only agent looks for the cause of the stall.' }
  if (pending.escalation !== STALL.fresh) return undefined
  if (worker === 'fresh')
    return {
      kind: 'drop-carry-forward',
      why: 'The next agent starts without the carry-forward, to break the stall.',
    }
  if (contract.mode === 'inline')
    return { kind: 'compact', why: 'The history is compacted, to break the stall.' }
  return { kind: 'go-fresh', cause: 'stall', why: 'A fresh agent takes over, to break the stall.' }
}
