import type { Dimension, ModelRoute, Rung } from '../schema/index.ts'
import { LIMITS } from '../util/limits.ts'
import { formatCount, formatDuration } from '../util/text.ts'
import type { Run } from './run.ts'
import type { Reason } from './states.ts'

/** In order of precedence, where several run out at once. */
export const DIMENSIONS = {
  rounds: { label: 'rounds', reason: 'round-limit', format: String },
  time: { label: 'time', reason: 'time-limit', format: formatDuration },
  tokens: { label: 'tokens', reason: 'token-limit', format: formatCount },
  toolCalls: { label: 'tool calls', reason: 'tool-call-limit', format: formatCount },
  subagents: { label: 'subagents', reason: 'subagent-limit', format: String },
  cost: { label: 'cost', reason: 'cost-limit', format: (cost) => String(Number(cost.toFixed(4))) },
} satisfies Record<Dimension, { label: string; reason: Reason; format: (amount: number) => string }>

export interface Gauge {
  name: Dimension
  used: number
  limit: number
}

/** Time counts while there is work, and not while the Run waits on a person. */
export function isClockRunning({ state, wait }: Pick<Run, 'state' | 'wait'>): boolean {
  return state === 'running' || state === 'verifying' || (state === 'waiting' && wait?.on !== 'person')
}

/** A driver writes to the journal at least this often while the clock runs. */
export const TICK_MS = 60_000

/** The time spent since the last entry. A longer silence than two ticks means that the machine slept. */
export const timeSince = (run: Pick<Run, 'state' | 'wait' | 'updatedAt'>, now: number) =>
  isClockRunning(run) ? Math.min(Math.max(0, now - run.updatedAt), 2 * TICK_MS) : 0

/** Each dimension that has a limit, with its use at `now`. */
export function budgetOf(run: Run, now: number): Gauge[] {
  const elapsed = timeSince(run, now)
  return (Object.keys(DIMENSIONS) as Dimension[]).flatMap((name) => {
    const limit = run.contract.budget[name]
    return limit === undefined
      ? []
      : [{ name, used: run.spent[name] + (name === 'time' ? elapsed : 0), limit }]
  })
}

export const tightest = (gauges: Gauge[]): Gauge =>
  gauges.reduce((worst, gauge) => (gauge.used / gauge.limit > worst.used / worst.limit ? gauge : worst))

/** "tokens 1.2M of 5M" */
export function formatGauge({ name, used, limit }: Gauge): string {
  const { label, format } = DIMENSIONS[name]
  return `${label} ${format(used)} of ${format(limit)}`
}

/** `resume`, with each limit that is spent raised to twice what was used. Nothing, at the ceiling of rounds. */
export function resumeCommands(run: Run): string[] {
  if (run.spent.rounds >= LIMITS.rounds) return []
  const raised = budgetOf(run, run.updatedAt)
    .filter(({ used, limit }) => used >= limit)
    .map(({ name, used }) => {
      const { label, format } = DIMENSIONS[name]
      const total = name === 'rounds' ? Math.min(used * 2, LIMITS.rounds) : used * 2
      return `--${label.replace(' ', '-')} ${format(total).replaceAll(' ', '')}`
    })
  return [['resume', ...raised].join(' ')]
}

/** The highest rung of the ladder that the Run has reached, with the model that applies from there on. */
export function rungOf(run: Run, now: number): { rung: Rung; model?: ModelRoute } | undefined {
  const { used, limit } = tightest(budgetOf(run, now))
  const reached = run.policy.ladder.filter(({ at }) => used / limit >= at).sort((a, b) => a.at - b.at)
  const top = reached.at(-1)
  return top && { rung: top.rung, model: reached.findLast(({ model }) => model)?.model }
}
