import { awaitedJobs, owesRound, type Run } from 'longloop/run'
import type { Decision, Wait } from 'longloop/schema'
import { formatDuration, listOf } from 'longloop/util'

/** Errors go on with a new agent that has done nothing, so they lie neither with the work nor with its history. */
function failsAfresh({ rounds }: Run): boolean {
  const [before, last] = [rounds.at(-2), rounds.at(-1)]
  return (
    before?.outcome === 'error' &&
    last?.outcome === 'error' &&
    last.worker === 'fresh' &&
    !last.facts?.toolCalls
  )
}

/** Backs off from a passing provider error, and pauses on one that a person has to fix. */
export function providerTrouble(run: Run): Decision | undefined {
  const round = run.rounds.at(-1)
  if (!round || run.pending.retry || !(owesRound(run) || failsAfresh(run))) return undefined
  const ms = round.outcome === 'provider-transient' ? run.policy.backoffMs[run.streaks.backoffs] : undefined
  const fact = `The provider failed: ${round.error}`
  if (ms === undefined) return { kind: 'stop', state: 'paused', reason: 'provider', why: fact }
  return {
    kind: 'wait',
    on: 'provider',
    ms,
    why: `${fact} The round is sent again in ${formatDuration(ms)}.`,
  }
}

export function waiting(run: Run, now: number): Decision | undefined {
  // A wait that something woke early keeps its deadline.
  const wait = (on: Wait['on'], why: string): Decision => {
    const ms = run.wait?.on === on ? run.wait.deadline - now : run.policy.waitMs
    return { kind: 'wait', on, ms, why }
  }
  if (run.pending.question) return wait('person', run.pending.question)
  const jobs = awaitedJobs(run).map(({ label }) => label)
  return jobs.length > 0 ? wait('job', `${listOf(jobs, 3)} still running`) : undefined
}
