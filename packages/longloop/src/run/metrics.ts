import { formatCount } from '../util/text.ts'
import { DIMENSIONS } from './budget.ts'
import { notesOf, requiredCriteria } from './queries.ts'
import type { Run } from './run.ts'
import { isLive, type Reason } from './states.ts'

export interface Share {
  count: number
  of: number
}

export interface Spread {
  median: number
  max: number
}

export interface Spend {
  tokens: number
  /** Absent where no price was configured. */
  cost?: number
}

/** What a workspace's journals show. A figure that has nothing to be taken over is absent. */
export interface Metrics {
  /** Drafts are left out of every figure. */
  runs: number
  /** Runs that are done, of those that ended. */
  completion: Share
  /** Rounds that a done Run took. */
  rounds?: Spread
  stopReasons: Partial<Record<Reason, number>>
  /** Of all claims. */
  refusedClaims: Share
  /** Required criteria whose latest result came from running a check. */
  verificationCoverage: Share
  /** Contracts with a check for every required criterion, one of them red at the start, and no warning. */
  contractQuality: Share
  /** At index n, how many rounds ended with a stall count of n. */
  stalls: number[]
  /** The first round that stalled, was refused a claim or met a dead end, over Runs that had one. */
  firstWrongTurn?: Spread
  deadEnds: number
  /** Rounds that the process did not live to finish. */
  unknownOutcomes: number
  /** What people did after the start: steering, answers, amendments, restores and the like. */
  interventions: number
  /** Of all tool calls. */
  toolErrors: Share
  /** Everything spent, failed Runs included, for each done Run. */
  perSuccess?: Spend
  /** Spent after the last progress, by Runs that are not done. Cost is apportioned by tokens. */
  sinceProgress: Spend
  /** What the journal cannot show, a sentence each. */
  unmeasured: string[]
}

const UNMEASURED = [
  'Whether a done Run met what its contract left unsaid.',
  'Whether the work was merged, kept or reverted.',
  'How long people spent reviewing it.',
  'What the same task would have cost without LongLoop.',
]

const sum = <Item>(items: Item[], amount: (item: Item) => number) =>
  items.reduce((total, item) => total + amount(item), 0)

const share = <Item>(items: Item[], holds: (item: Item) => boolean): Share => ({
  count: items.filter(holds).length,
  of: items.length,
})

function spread(values: number[]): Spread | undefined {
  const sorted = values.toSorted((a, b) => a - b)
  const [low, high, max] = [(sorted.length - 1) >> 1, sorted.length >> 1, -1].map((at) => sorted.at(at))
  if (low === undefined || high === undefined || max === undefined) return undefined
  return { median: (low + high) / 2, max }
}

const spend = (tokens: number, cost: number): Spend => ({ tokens: Math.round(tokens), ...(cost && { cost }) })

const allTokens = ({ spent }: Run) => spent.tokens + spent.verification
const claims = (run: Run) => run.moments.filter(({ kind }) => kind === 'claimed')
const deadEnds = (run: Run) => notesOf(run, 'dead-end')

const ranChecks = (run: Run) =>
  requiredCriteria(run.contract).map(({ id }) => {
    const result = run.verdict.criteria.find((criterion) => criterion.id === id)
    return result?.basis === 'census' || result?.basis === 'exit-code'
  })

const isSharp = ({ contract, preflight }: Run) =>
  requiredCriteria(contract).every(({ check }) => check !== undefined) &&
  preflight.verdict.criteria.some(({ status }) => status === 'fail') &&
  preflight.warnings.length === 0

function firstWrongTurn(run: Run): number[] {
  const stalled = run.rounds.filter(({ stall }) => stall).map(({ number }) => number)
  const refused = claims(run).slice(0, run.history.refusedClaims)
  const rounds = [...stalled, ...[...refused, ...deadEnds(run)].map(({ round }) => round)]
  return rounds.length > 0 ? [Math.min(...rounds)] : []
}

function tokensSinceProgress({ rounds }: Run): number {
  const lastProgress = rounds.findLastIndex(({ progressed }) => progressed)
  return sum(rounds.slice(lastProgress + 1), ({ tokens }) => tokens)
}

export function metricsOf(all: readonly Run[]): Metrics {
  const runs = all.filter(({ state }) => state !== 'draft')
  const done = runs.filter(({ state }) => state === 'done')
  const unfinished = runs.filter(({ state }) => state !== 'done')
  const rounds = runs.flatMap((run) => run.rounds)
  const stallCounts = rounds.flatMap(({ stall }) => stall ?? [])
  const stopReasons: Metrics['stopReasons'] = {}
  for (const { reason } of runs) if (reason) stopReasons[reason] = (stopReasons[reason] ?? 0) + 1

  return {
    runs: runs.length,
    completion: { count: done.length, of: runs.filter(({ state }) => !isLive(state)).length },
    rounds: spread(done.map((run) => run.rounds.length)),
    stopReasons,
    refusedClaims: {
      count: sum(runs, ({ history }) => history.refusedClaims),
      of: sum(runs, (run) => claims(run).length),
    },
    verificationCoverage: share(runs.flatMap(ranChecks), Boolean),
    contractQuality: share(runs, isSharp),
    stalls: Array.from(
      { length: stallCounts.reduce((most, stall) => Math.max(most, stall + 1), 0) },
      (_, count) => stallCounts.filter((stall) => stall === count).length,
    ),
    firstWrongTurn: spread(runs.flatMap(firstWrongTurn)),
    deadEnds: sum(runs, (run) => deadEnds(run).length),
    unknownOutcomes: rounds.filter(({ outcome }) => outcome === 'unknown').length,
    interventions: sum(
      runs,
      ({ moments }) => moments.filter(({ by, round }) => by === 'person' && round).length,
    ),
    toolErrors: {
      count: sum(rounds, ({ facts }) => facts?.toolErrors ?? 0),
      of: sum(rounds, ({ facts }) => facts?.toolCalls ?? 0),
    },
    perSuccess:
      done.length === 0
        ? undefined
        : spend(sum(runs, allTokens) / done.length, sum(runs, ({ spent }) => spent.cost) / done.length),
    sinceProgress: spend(
      sum(unfinished, tokensSinceProgress),
      sum(unfinished, (run) => (run.spent.cost * tokensSinceProgress(run)) / (allTokens(run) || 1)),
    ),
    unmeasured: UNMEASURED,
  }
}

/** "3 of 4 (75%)" */
export const formatShare = ({ count, of }: Share) =>
  of === 0 ? '0 of 0' : `${count} of ${of} (${Math.round((100 * count) / of)}%)`

/** "1.2M tokens, cost 0.35" */
export const formatSpend = ({ tokens, cost }: Spend) =>
  `${formatCount(tokens)} tokens${cost === undefined ? '' : `, cost ${DIMENSIONS.cost.format(cost)}`}`
