import type { EventOf } from '../schema/index.ts'
import { onlyWaits, owesRound } from './queries.ts'
import type { Run, Signals } from './run.ts'

export const noSignals = (): Signals => ({
  gains: [],
  tree: 'unchanged',
  finishedTasks: [],
  regressed: [],
  newFacts: 0,
  planChanged: false,
  testsChanged: false,
})

export function admitRound(run: Run, number: number, at: number): void {
  // A round that the provider failed is sent again under its own number, and keeps what it had done.
  const earlier = run.rounds[number - 1]
  run.rounds[number - 1] = {
    number,
    worker: run.worker,
    startedAt: at,
    treeAtStart: run.tree,
    tree: run.tree,
    changed: earlier?.changed ?? { count: 0, paths: [], outOfScope: [] },
    tokens: earlier?.tokens ?? 0,
  }
  run.spent.rounds = number
  const { claim, verify, replan, challenge, diagnosis, escalation } = run.pending
  run.pending = { claim, verify, replan, told: { challenge, diagnosis, escalation } }
}

export function endRound(
  run: Run,
  { outcome, error, facts, lastWords }: EventOf<'round-ended'>,
  at: number,
): void {
  const round = run.rounds.at(-1)
  if (!round) return
  Object.assign(round, { outcome, error, facts, lastWords, endedAt: at })
  const { told, ...pending } = run.pending
  run.pending = owesRound(run) ? { ...pending, ...told } : pending
  const gotFurther = round.tree !== round.treeAtStart || (facts?.newReads ?? 0) > 0
  if (outcome !== 'provider-transient' || gotFurther) run.streaks.backoffs = 0
  if (facts?.onlyPolled && onlyWaits(run)) run.history.outwaitedJobs = []
}

export function changeTree(run: Run, { tree, count, paths, outOfScope }: EventOf<'tree-changed'>): void {
  run.signals.tree = run.history.trees[tree] ? 'earlier' : 'new'
  run.history.trees[tree] = true
  run.tree = tree
  const round = run.rounds.at(-1)
  // Once a round is assessed its snapshot is settled: later edits are not its work.
  if (!round || round.stall !== undefined) return
  round.tree = tree
  round.changed = {
    count: round.changed.count + count - paths.filter((path) => round.changed.paths.includes(path)).length,
    paths: [...new Set([...round.changed.paths, ...paths])],
    outOfScope: [...new Set([...round.changed.outOfScope, ...outOfScope])],
  }
}
