import type { Control } from 'longloop'
import type { HistoryView } from 'longloop/console'
import { metricsOf } from 'longloop/run'
import { headlineOf } from './run-view.ts'

const RUNS_SHOWN = 100

/** Each Run as it ended. Whether its verdict still fits the workspace is for the Run's own view to say. */
export function historyOf(control: Control, workspace: string): HistoryView {
  const runs = control.list(workspace)
  const items = runs.slice(0, RUNS_SHOWN).map((run) => headlineOf(run, run.tree !== run.verdict.tree))
  return {
    runs: { items, total: runs.length },
    metrics: metricsOf(runs),
    damaged: control.damaged(workspace),
  }
}
