import { budgetOf } from './budget.ts'
import type { Run } from './run.ts'
import { isDriven } from './states.ts'

/** The workspace folder for readable records. LongLoop writes there and never reads a Run back from it. */
export const RECORDS_FOLDER = '.longloop'

export const recordPath = (run: Run, name: 'handoff.md' | 'ledger.jsonl') =>
  `${run.workspace}/${RECORDS_FOLDER}/${run.id}-${name}`

/** What `--json` prints. Time is in milliseconds. */
export function summarize(run: Run, { stale, now }: { stale: boolean; now: number }) {
  const stopped = !isDriven(run.state) && run.state !== 'draft'
  const written = stopped && !run.abandoned
  return {
    id: run.id,
    state: run.state,
    reason: run.reason ?? null,
    rounds: run.spent.rounds,
    budget: Object.fromEntries(budgetOf(run, now).map(({ name, used, limit }) => [name, { used, limit }])),
    verdict: {
      status: run.verdict.status,
      stale,
      criteria: run.verdict.criteria.map(({ id, status, detail }) => ({ id, status, detail })),
    },
    handoff: written ? recordPath(run, 'handoff.md') : null,
  }
}
export type Summary = ReturnType<typeof summarize>
