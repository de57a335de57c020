import { DIMENSIONS, formatGauge, type Gauge, nextRound, owesRound, type Run } from 'longloop/run'
import type { Decision } from 'longloop/schema'
import { LIMITS } from 'longloop/util'
import { exhaustion } from './budget.ts'
import { contextRelief } from './context.ts'
import { blockage, review, stallStep } from './escalation.ts'
import { assess } from './progress.ts'
import { completion, verification } from './verification.ts'
import { providerTrouble, waiting } from './waiting.ts'

function assessment(run: Run): Decision | undefined {
  const round = run.rounds.at(-1)
  return round && round.stall === undefined && !owesRound(run) ? assess(run, round) : undefined
}

function endOfBudget(run: Run, spent: Gauge): Decision {
  const why = `The budget is spent: ${formatGauge(spent)}.`
  if (run.contract.budget.onExhaust === 'handoff' && !run.history.tidiedUp && nextRound(run) <= LIMITS.rounds)
    return { kind: 'round', tidyUp: true, why: `${why} One more round tidies up.` }
  return { kind: 'stop', state: 'exhausted', reason: DIMENSIONS[spent.name].reason, why }
}

function onward(run: Run): Decision {
  const round = nextRound(run)
  if (run.manual && !run.pending.step && !owesRound(run))
    return { kind: 'hold', why: `Round ${round} waits for a step.` }
  return {
    kind: 'round',
    tidyUp: false,
    why: `Round ${round} begins${run.worker === 'fresh' ? ', with a fresh agent' : ''}.`,
  }
}

/** What happens next, whenever no round is in flight. The order is the precedence. */
export function decide(run: Run, now: number): Decision {
  const spent = exhaustion(run, now)
  return (
    completion(run, spent !== undefined) ??
    verification(run, spent !== undefined) ??
    assessment(run) ??
    (spent && endOfBudget(run, spent)) ??
    review(run) ??
    providerTrouble(run) ??
    blockage(run, now) ??
    waiting(run, now) ??
    stallStep(run) ??
    contextRelief(run) ??
    onward(run)
  )
}
