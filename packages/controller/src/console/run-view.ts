import type { Headline, Latest, RunView } from 'longloop/console'
import { awaitsStep, budgetOf, excusable, formatCommand, risksOf, type Run } from 'longloop/run'
import { clip } from 'longloop/util'
import { chartOf } from './chart.ts'
import { resultOf, standingOf, trustOf } from './trust.ts'

const EVIDENCE_SHOWN = 5
const FAILING_SHOWN = 50
/** The keys that give checks more, or ask less of the work. */
const ALLOWANCES = ['thaw', 'excuse', 'expose', 'env'] as const

const latest = <Item>(items: Item[], count: number): Latest<Item> => ({
  items: items.slice(-count).reverse(),
  total: items.length,
})

const draftOf = ({ contract, preflight }: Run): Headline['draft'] => ({
  checks: [...contract.acceptance, ...contract.deliverables].flatMap(({ check }) =>
    check ? formatCommand(check) : [],
  ),
  allowances: [
    ...ALLOWANCES.flatMap((key) => (contract[key].length > 0 ? `${key}: ${contract[key].join(', ')}` : [])),
    ...(contract.network ? ['network: true'] : []),
  ],
  warnings: preflight.warnings,
})

export function headlineOf(run: Run, stale: boolean): Headline {
  const { id, state, reason, detail, wait, createdAt, updatedAt, contract } = run
  return {
    id,
    state,
    reason,
    detail,
    wait,
    createdAt,
    updatedAt,
    objective: clip(contract.objective, 300),
    round: run.spent.rounds,
    awaitsStep: awaitsStep(run),
    draft: state === 'draft' ? draftOf(run) : undefined,
    trust: trustOf(run, stale),
    standings: contract.acceptance.map((criterion) => standingOf(run, criterion.id, stale)),
    gauges: budgetOf(run, updatedAt),
    stall: run.streaks.stall,
  }
}

function preflightOf(run: Run): RunView['preflight'] {
  const { judge, notes } = run.preflight
  const failing = excusable(run)
  return { judge, notes, failing: { items: failing.slice(0, FAILING_SHOWN), total: failing.length } }
}

/** Its size does not grow with the number of rounds: `shown` says how much of the two long lists to send. */
export function runViewOf(run: Run, stale: boolean, shown: { moments: number; rounds: number }): RunView {
  const { acceptance, ...contract } = run.contract
  const { findings, review, tests, isolation } = run.verdict
  const { plan, pins, dispute, proposedBy, amendments } = run
  const moments = latest(run.moments, shown.moments)
  const changing = run.rounds
    .filter(({ changed }) => changed.count > 0)
    .map(({ number, changed }) => ({ number, changed }))
  return {
    ...headlineOf(run, stale),
    plan,
    pins,
    dispute,
    proposedBy,
    amendments,
    contract,
    criteria: acceptance.map((criterion) => ({
      criterion,
      standing: standingOf(run, criterion.id, stale),
      result: resultOf(run, criterion.id),
      evidence: run.evidence.filter(({ criteria }) => criteria.includes(criterion.id)).slice(-EVIDENCE_SHOWN),
    })),
    verdict: { findings, review, tests, isolation, risks: risksOf(run) },
    preflight: run.state === 'draft' ? preflightOf(run) : undefined,
    cacheReads: run.spent.cacheReads,
    chart: chartOf(run),
    rounds: latest(changing, shown.rounds),
    moments,
    bestRound: run.best.round,
    canUndo: run.undo.length > 0,
  }
}
