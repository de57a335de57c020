import type { Contract, Criterion, Digest, Job, Note, SnapshotRef, Task, Verdict } from '../schema/index.ts'
import { LongLoopError } from '../util/errors.ts'
import type { Run } from './run.ts'

export const requiredCriteria = (contract: Contract): Criterion[] =>
  contract.acceptance.filter(({ weight }) => weight === 'required')

export const openTasks = (run: Run): Task[] => run.plan.filter(({ status }) => status !== 'done')

export const passingCriteria = (verdict: Verdict): number =>
  verdict.criteria.filter(({ status }) => status === 'pass').length

export const withoutEvidence = (run: Run, criteria: Criterion[]): Criterion[] =>
  criteria.filter(({ id }) => !run.evidence.some((evidence) => evidence.criteria.includes(id)))

/** The notes of these kinds, each with its check in its text. */
export const notesOf = (run: Run, ...kinds: Note['kind'][]) =>
  run.notes
    .filter(({ kind }) => kinds.includes(kind))
    .map(({ text, check, round }) => ({ round, text: check ? `${text} (see: ${check})` : text }))

/** The live jobs that the Run is still willing to wait for. A worker that claimed, or was cut off, is waiting for none. */
export function awaitedJobs({ jobs, rounds, history }: Run): Job[] {
  const round = rounds.at(-1)
  if (round?.ending === 'claim' || round?.outcome === 'cut') return []
  return jobs.filter(({ id }) => !history.outwaitedJobs.includes(id))
}

/** The last round did no more than wait: it polled a live job, or made no call beside one that is still awaited. */
export function onlyWaits(run: Run): boolean {
  const round = run.rounds.at(-1)
  if (run.jobs.length === 0 || round?.outcome !== 'completed' || round.ending || !round.facts) return false
  return round.facts.toolCalls === 0 ? awaitedJobs(run).length > 0 : round.facts.onlyPolled === true
}

export const roundInFlight = (run: Run) => run.rounds.length > 0 && run.rounds.at(-1)?.outcome === undefined

/** A round that the provider failed is sent again under its own number, and costs no round. */
export const owesRound = (run: Run) => run.rounds.at(-1)?.outcome?.startsWith('provider-') === true

export const nextRound = (run: Run) => run.rounds.length + (owesRound(run) ? 0 : 1)

/** The verdict is about the whole contract as it stands, and the tree as last seen. */
export const isVerdictCurrent = ({ verdict, verdictSuperseded, tree }: Run) =>
  verdict.tree === tree && verdict.scope !== 'partial' && !verdictSuperseded

/** The required criteria that only the evaluator or a person can decide. */
export const uncheckedCriteria = (run: Run): Criterion[] =>
  requiredCriteria(run.contract).filter(({ id, check }) => check === undefined && !run.accepted.includes(id))

/** The tests that failed at preflight and are not yet excused. */
export const excusable = ({ preflight, contract }: Run) =>
  preflight.failing.filter(({ test }) => !contract.excuse.includes(test))

/** A `--manual` Run is holding before its next round. */
export const awaitsStep = ({ state, pending, moments, rounds }: Run) =>
  state === 'armed' &&
  !pending.step &&
  moments.findLast(({ kind }) => kind === 'hold')?.round === rounds.length

export const amendmentRisks = (run: Run) => run.amendments.map(({ text }) => `Amended by a person: ${text}.`)

/** The verdict's risks, with any amendment that came after it. */
export const risksOf = (run: Run) => [...new Set([...amendmentRisks(run), ...run.verdict.risks])]

export function snapshotOf(run: Run, ref: SnapshotRef): Digest {
  if (ref === 'best') return run.best.tree
  if (ref === 0) return run.preflight.verdict.tree
  const tree = ref === 'undo' ? run.undo[0] : run.rounds[ref - 1]?.tree
  if (tree !== undefined) return tree
  const problem = ref === 'undo' ? 'has no restore to undo' : `has no round ${ref}`
  throw new LongLoopError('not-found', `${run.id} ${problem}.`)
}
