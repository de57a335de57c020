import type { Decision } from '../schema/index.ts'
import { noSignals } from './fold-round.ts'
import { refuseClaim } from './fold-verdict.ts'
import { awaitedJobs } from './queries.ts'
import type { Round, Run } from './run.ts'
import { STALL } from './states.ts'

function applyAssessment(
  run: Run,
  round: Round,
  { stall, effect, why }: Extract<Decision, { kind: 'assess' }>,
) {
  const { streaks, pending } = run
  round.stall = streaks.stall = stall
  round.progressed = effect === 'reset'
  if (effect !== 'hold') streaks.stallWhy = why
  if (effect === 'add') {
    pending.escalation = stall
    pending.replan = stall === STALL.replan || pending.replan
  }
  if (effect === 'reset') {
    streaks.roundsWithoutProgress = 0
    pending.replan = run.history.lastBlocker = undefined
  } else if (awaitedJobs(run).length === 0 && !round.facts?.polledLiveJob) streaks.roundsWithoutProgress++
  if (round.facts) streaks.silentRounds = round.facts.toolCalls === 0 ? streaks.silentRounds + 1 : 0
  run.signals = noSignals()
}

/** What a decision settles by being made. Whatever the driver then observes arrives as further events. */
export function applyDecision(run: Run, decision: Decision): void {
  const { pending, streaks } = run
  const round = run.rounds.at(-1)
  switch (decision.kind) {
    case 'assess':
      if (round) applyAssessment(run, round, decision)
      break
    case 'challenge':
      refuseClaim(run)
      streaks.challenges++
      pending.challenge = decision.why
      break
    case 'go-fresh':
      run.worker = 'fresh'
      if (decision.cause === 'stall') pending.escalation = undefined
      else if (round) round.relief = 'cycle'
      break
    case 'compact':
      pending.escalation = undefined
      if (round) round.relief = 'compaction'
      break
    case 'drop-carry-forward':
      run.report = {}
      pending.escalation = undefined
      break
    case 'diagnose':
      pending.escalation = undefined
      break
    case 'wait':
      if (decision.on !== 'provider') break
      streaks.backoffs++
      pending.retry = true
      break
    case 'round':
      run.history.tidiedUp = decision.tidyUp
      break
    case 'verify':
    case 'audit':
    case 'hold':
    case 'stop':
      break
  }
}
