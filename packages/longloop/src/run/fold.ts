import type { Entry, EventOf } from '../schema/index.ts'
import { LongLoopError } from '../util/errors.ts'
import { timeSince } from './budget.ts'
import { applyDecision } from './fold-decision.ts'
import { admitRound, changeTree, endRound, noSignals } from './fold-round.ts'
import { applyGaps, applyVerdict, passedSubjects, scoreOf } from './fold-verdict.ts'
import {
  applyAmendment,
  applyBlocker,
  applyEvidence,
  applyNote,
  applyPin,
  applyPlan,
  applyReport,
} from './fold-words.ts'
import { describe } from './moments.ts'
import type { Run, Streaks } from './run.ts'
import { isResumable } from './states.ts'

const noStreaks = (): Streaks => ({
  stall: 0,
  stallWhy: '',
  roundsWithoutProgress: 0,
  silentRounds: 0,
  refusedClaims: 0,
  challenges: 0,
  unrunnable: 0,
  backoffs: 0,
})

function create(event: EventOf<'created'>, at: number): Run {
  const { id, workspace, contract, preflight, policy, proposedBy, manual } = event
  const { verdict } = preflight
  return {
    id,
    workspace,
    createdAt: at,
    updatedAt: at,
    seq: 0,
    state: 'draft',
    contract,
    preflight,
    policy,
    proposedBy,
    manual,
    canAsk: false,
    worker: contract.mode === 'fresh' ? 'fresh' : 'inline',
    spent: {
      rounds: 0,
      time: 0,
      tokens: 0,
      toolCalls: 0,
      subagents: 0,
      cost: 0,
      input: 0,
      output: 0,
      cacheReads: 0,
      verification: 0,
    },
    rounds: [],
    tree: verdict.tree,
    verdict,
    verdictSuperseded: false,
    best: { round: 0, tree: verdict.tree, ...scoreOf(verdict) },
    undo: [],
    jobs: [],
    plan: [],
    notes: [],
    evidence: [],
    report: {},
    pins: [],
    amendments: [],
    accepted: [],
    moments: [],
    signals: noSignals(),
    pending: {},
    streaks: noStreaks(),
    history: {
      trees: { [verdict.tree]: true },
      passed: Object.fromEntries(passedSubjects(verdict).map((key) => [key, { failures: 0, round: 0 }])),
      finishedTasks: [],
      verifiedRound: 0,
      outwaitedJobs: [],
      audits: 0,
      tidiedUp: false,
      pinnedTexts: [],
      refusedClaims: 0,
    },
  }
}

function move(run: Run, { to, reason, detail, wait }: EventOf<'moved'>): void {
  if (to === 'armed' && isResumable(run.state)) {
    // Resuming a blocked Run is a person's word that the obstacle is gone, so its bounds start again.
    if (run.state === 'blocked') {
      run.streaks = noStreaks()
      run.pending = { verify: run.pending.verify }
      run.dispute = undefined
    }
    run.streaks.backoffs = 0
    run.pending.retry = true
    run.jobs = []
  }
  if (wait?.on === 'person') run.history.lastQuestion = wait.detail
  else if (to === 'running' && !run.pending.question) run.history.lastQuestion = undefined
  Object.assign(run, { state: to, reason, detail, wait })
}

/** An undo moves both of its trees to the back, so undoing again goes further and no tree is ever out of reach. */
function restore(run: Run, { tree, replaced, isUndo }: EventOf<'restored'>): void {
  run.history.trees[replaced] = true
  run.tree = tree
  run.undo = [
    ...new Set(
      isUndo
        ? [...run.undo.filter((kept) => kept !== tree && kept !== replaced), replaced, tree]
        : [replaced, ...run.undo],
    ),
  ]
}

function charge(run: Run, { usage, cost, verification }: EventOf<'model-called'>): void {
  const { spent } = run
  const tokens = usage.input + usage.output
  spent.input += usage.input
  spent.output += usage.output
  spent.cacheReads += usage.cacheReads
  spent.cost += cost
  spent[verification ? 'verification' : 'tokens'] += tokens
  const round = run.rounds.at(-1)
  if (round) round.tokens += tokens
}

// oxlint-disable-next-line max-lines-per-function -- one flat table, an event to a case
function applyEvent(run: Run, { event, at }: Entry): unknown {
  switch (event.type) {
    case 'created':
    case 'tick':
    case 'noticed':
    case 'round-reserved':
    case 'round-refused':
      return undefined
    case 'attached':
      return Object.assign(run, { session: event.session, canAsk: event.canAsk, policy: event.policy })
    case 'moved':
      return move(run, event)
    case 'decided':
      return applyDecision(run, event.decision)
    case 'round-admitted':
      return admitRound(run, event.round, at)
    case 'round-ended':
      return endRound(run, event, at)
    case 'tree-changed':
      return changeTree(run, event)
    case 'jobs-seen':
      if (event.outwaited) run.history.outwaitedJobs.push(...event.live.map(({ id }) => id))
      return (run.jobs = event.live)
    case 'model-called':
      return charge(run, event)
    case 'tool-called':
      return run.spent.toolCalls++
    case 'subagent-started':
      return run.spent.subagents++
    case 'verified':
      return applyVerdict(run, event)
    case 'audited':
      return applyGaps(run, event.gaps)
    case 'planned':
      return applyPlan(run, event.tasks)
    case 'noted':
      return applyNote(run, event.note)
    case 'evidenced':
      return applyEvidence(run, event.evidence)
    case 'claimed':
      applyReport(run, { summary: event.summary, carryForward: run.report.carryForward }, 'claim')
      return (run.pending.claim = { summary: event.summary })
    case 'blocker-reported':
      return applyBlocker(run, event.blocker)
    case 'reported':
      return applyReport(run, event.report, 'handoff')
    case 'diagnosed':
      return (run.pending.diagnosis = { text: event.text, needsPerson: event.needsPerson })
    case 'pinned':
      return applyPin(run, event)
    case 'unpinned':
      return (run.pins = run.pins.filter(({ id }) => id !== event.id))
    case 'stepped':
      return (run.pending.step = true)
    case 'verify-requested':
      return (run.pending.verify = 'person')
    case 'mode-set':
      run.contract = { ...run.contract, mode: event.mode }
      return (run.worker = event.mode === 'fresh' ? 'fresh' : 'inline')
    case 'amended':
      return applyAmendment(run, event, at)
    case 'restored':
      return restore(run, event)
  }
}

/** Folds one more entry into `run`, in place: a long journal is not copied entry by entry. */
export function apply(run: Run, entry: Entry): Run {
  const { seq, at, by, event } = entry
  // A suspension is written when the Run is next opened; the time until then was not spent on it.
  const outage =
    event.type === 'round-ended'
      ? event.outcome === 'unknown'
      : event.type === 'moved' && event.to === 'suspended'
  if (!outage) run.spent.time += timeSince(run, at)
  applyEvent(run, entry)
  run.seq = seq
  run.updatedAt = at
  const told = describe(event)
  const kind = event.type === 'decided' ? event.decision.kind : event.type
  if (told) run.moments.push({ seq, at, round: run.rounds.length, by, kind, ...told })
  return run
}

/** The Run that a journal's entries describe. */
export function fold(entries: Iterable<Entry>): Run {
  let run: Run | undefined
  for (const entry of entries) {
    if (!run && entry.event.type === 'created') run = create(entry.event, entry.at)
    if (!run) break
    apply(run, entry)
  }
  if (!run) throw new LongLoopError('damaged', 'The journal does not begin with the creation of a Run.')
  return run
}
