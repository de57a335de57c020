import type { Blocker, EventOf, Evidence, Note, Report, Task } from '../schema/index.ts'
import { gistOf } from '../util/text.ts'
import type { Round, Run } from './run.ts'

/** The conditions that finished tasks add to the gate. */
const taskChecks = (tasks: Task[]) =>
  tasks.flatMap(({ status, verify }) => (status === 'done' && verify ? JSON.stringify(verify) : []))

export function applyPlan(run: Run, tasks: Task[]): void {
  const { signals, history, pending } = run
  const finished = tasks
    .filter(({ status, title }) => status === 'done' && !history.finishedTasks.includes(title))
    .map(({ title }) => title)
  history.finishedTasks.push(...finished)
  signals.finishedTasks.push(...finished)
  signals.planChanged ||= JSON.stringify(tasks) !== JSON.stringify(run.plan)
  if (finished.length > 0 && tasks.every(({ status }) => status === 'done')) pending.verify ??= 'plan'
  const verified = new Set(taskChecks(run.plan))
  if (taskChecks(tasks).some((check) => !verified.has(check))) {
    run.verdictSuperseded = true
    pending.verify ??= 'plan'
  }
  // With other conditions, the same tree may pass.
  if (taskChecks(tasks).length < verified.size || run.verdictSuperseded) history.refusedTree = undefined
  pending.replan = undefined
  run.plan = tasks
}

/** A repeated note moves to the end, so that the least recently used is the first to be trimmed. */
export function applyNote(run: Run, note: Note): void {
  const others = run.notes.filter(({ kind, text }) => kind !== note.kind || text !== note.text)
  if (others.length === run.notes.length) run.signals.newFacts++
  run.notes = [...others, { ...note, round: run.rounds.length }]
}

export function applyEvidence(run: Run, evidence: Evidence): void {
  if (!run.evidence.some(({ hash }) => hash === evidence.hash)) {
    run.signals.newFacts++
    if (run.contract.assurance === 'independent') run.history.refusedTree = undefined
  }
  run.evidence.push({ ...evidence, round: run.rounds.length })
}

export function applyReport(run: Run, report: Report, ending: Round['ending']): void {
  const round = run.rounds.at(-1)
  run.report = report
  if (round && !round.outcome) round.ending = ending
}

export function applyBlocker(run: Run, blocker: Blocker): void {
  const gist = gistOf(blocker.blocker)
  run.signals.blocker = { ...blocker, repeated: gist === run.history.lastBlocker }
  run.history.lastBlocker = gist
  if (blocker.kind === 'needs-human') run.pending.question = run.history.lastQuestion = blocker.blocker
  if (blocker.kind === 'dispute') run.dispute = blocker
}

export function applyPin(run: Run, { text, kind }: EventOf<'pinned'>): void {
  const { history } = run
  const question = kind === 'answer' ? history.lastQuestion : undefined
  run.pins.push({ id: `P${history.pinnedTexts.push(text)}`, text, kind, round: run.rounds.length, question })
  if (kind !== 'earlier') run.pending.question = history.lastQuestion = undefined
}

export function applyAmendment(
  run: Run,
  { changes, contract, accepted, preflight }: EventOf<'amended'>,
  at: number,
) {
  run.amendments.push(...changes.map((text) => ({ at, text })))
  run.contract = contract
  run.accepted = accepted
  if (!preflight) return
  run.preflight = preflight
  run.dispute = undefined
  run.history.refusedTree = undefined
  run.pending.verified = undefined
  if (run.state === 'draft') {
    run.verdict = preflight.verdict
    return
  }
  run.verdictSuperseded = true
  run.pending.verify = 'person'
}
