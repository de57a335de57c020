import { awaitedJobs, onlyWaits, type Round, type Run, STALL } from 'longloop/run'
import type { Decision, RoundFacts } from 'longloop/schema'
import { clip, listOf } from 'longloop/util'

function gain({ signals }: Run): string | undefined {
  if (signals.gains.length > 0) return `${listOf(signals.gains)} passed for the first time`
  if (signals.finishedTasks.length > 0 && signals.tree !== 'unchanged')
    return `it finished ${listOf(signals.finishedTasks, 2)}`
  return undefined
}

/** The round was ended from outside, so what it lacks says nothing about the worker. */
function wasInterrupted(run: Run, { number, outcome }: Round): boolean {
  if (outcome === 'overflow') return run.rounds[number - 2]?.outcome !== 'overflow'
  return outcome === 'cancelled' || outcome === 'unknown'
}

/** Whether the round just played completes a stretch without progress that is too long. */
export const isOverdue = (run: Run) =>
  run.streaks.roundsWithoutProgress + 1 >= run.policy.roundsWithoutProgress

const isOnJob = (run: Run, facts: RoundFacts) => facts.polledLiveJob || awaitedJobs(run).length > 0

function setback(run: Run, facts: RoundFacts): string | undefined {
  const { signals, streaks } = run
  const error = run.rounds.at(-1)?.error
  if (facts.toolCalls === 0)
    return error ? `it ended in an error, ${clip(error, 300)}` : 'it made no tool call'
  if (signals.blocker?.repeated) return 'it reported the same blocker again'
  if (signals.tree === 'earlier') return 'the workspace went back to an earlier state'
  if (signals.regressed.length > 0)
    return `${listOf(signals.regressed)} had passed, and has failed twice running`
  if (isOverdue(run) && !isOnJob(run, facts))
    return `nothing new has passed for ${streaks.roundsWithoutProgress + 1} rounds`
  return facts.pattern
}

function exploration(run: Run, facts: RoundFacts): string | undefined {
  if (run.signals.tree === 'new') return 'the workspace is in a new state'
  if (facts.newReads > 0) return 'it read something new'
  if (isOnJob(run, facts)) return 'a job is still running'
  return run.signals.blocker?.kind === 'needs-human' ? 'it asked a question' : undefined
}

function idleness({ signals, policy }: Run, facts: RoundFacts): string | undefined {
  const signs = [
    { holds: signals.tree === 'unchanged', weight: 3, text: 'no file changed' },
    { holds: signals.newFacts === 0, weight: 3, text: 'nothing new was recorded' },
    { holds: !signals.testsChanged, weight: 2, text: 'the tests stand as they did' },
    { holds: !signals.planChanged, weight: 2, text: 'the plan is the same' },
    { holds: facts.reads > facts.toolCalls * 0.9, weight: 1, text: 'it only read what it had read before' },
    { holds: facts.sameCalls, weight: 1, text: 'it made the same calls as in the round before' },
  ].filter(({ holds }) => holds)
  const score = signs.reduce((sum, { weight }) => sum + weight, 0)
  return score >= policy.stallScore ? signs.map(({ text }) => text).join(', ') : undefined
}

/** Sets the stall count after a round, by the first rule that applies. */
export function assess(run: Run, round: Round): Decision {
  const { stall, silentRounds } = run.streaks
  const { facts, number } = round
  const hold = (why: string): Decision => ({
    kind: 'assess',
    effect: 'hold',
    stall,
    why: `Round ${number} holds: ${why}.`,
  })
  const add = (why: string, steps: number): Decision => {
    // However fast the count climbs, a fresh agent gets its turn.
    const count = Math.min(stall + steps, stall < STALL.fresh ? STALL.fresh : STALL.block)
    return { kind: 'assess', effect: 'add', stall: count, why: `Round ${number} stalled: ${why}.` }
  }

  const gained = gain(run)
  if (gained)
    return { kind: 'assess', effect: 'reset', stall: 0, why: `Round ${number} made progress: ${gained}.` }
  if (!facts || wasInterrupted(run, round)) return hold('it was interrupted')
  if (onlyWaits(run)) return hold('it is waiting for a job')
  const lost = setback(run, facts)
  if (lost) return add(lost, facts.toolCalls === 0 && silentRounds > 0 ? 2 : 1)
  const explored = exploration(run, facts)
  if (explored) return hold(explored)
  const idle = idleness(run, facts)
  return idle ? add(idle, 1) : hold('it recorded something new')
}
