import type { Attempt, Control, Diff } from '../control.ts'
import type { BoardTask, ShelfItem } from '../knowledge/index.ts'
import type { Gauge, Metrics, Moment, Round, Run } from '../run/index.ts'
import type { Contract, Criterion, CriterionResult, Preflight, Verdict } from '../schema/index.ts'
import type { Failure } from '../util/errors.ts'

/** What a criterion's result is worth now. Only `proven` may look like a pass. */
export type Standing = 'proven' | 'model-judged' | 'accepted' | 'stale' | 'objected' | 'failing' | 'undecided'

/** What the whole Run is worth now. */
export type Trust = 'proven' | 'model-judged' | 'accepted' | 'stale' | 'objected' | 'plan-only' | 'unproven'

/** A Run in one line. */
export interface Headline extends Pick<
  Run,
  'id' | 'state' | 'reason' | 'detail' | 'wait' | 'createdAt' | 'updatedAt'
> {
  objective: string
  round: number
  /** Under `--manual`, and ready for the next round. */
  awaitsStep: boolean
  /** What confirming a draft would authorise. */
  draft?: { checks: string[]; allowances: string[]; warnings: string[] }
  trust: Trust
  standings: Standing[]
  /** As of `updatedAt`. The page adds the time since, so that time alone changes no view. */
  gauges: Gauge[]
  stall: number
}

export interface Glance {
  /** The session has LongLoop's tools, so it can start a Run and take its rounds. */
  canWork: boolean
  attempt?: Attempt
  run?: Headline
  /** Changes with the Run's journal and the workspace's files, so that no other view has to be polled often. */
  pulse: string
}

export interface CriterionView {
  criterion: Criterion
  standing: Standing
  result?: CriterionResult
  evidence: Run['evidence']
}

/** One round of the chart, or several where there are many. */
export interface ChartPoint {
  round: number
  tests?: number
  tokens?: number
  context?: number
  cycle: boolean
  escalation: boolean
}

/** The latest part of a list, newest first. */
export interface Latest<Item> {
  items: Item[]
  total: number
}

export interface RunView extends Headline, Pick<Run, 'plan' | 'pins' | 'dispute' | 'proposedBy'> {
  contract: Omit<Contract, 'acceptance'>
  criteria: CriterionView[]
  verdict: Pick<Verdict, 'findings' | 'review' | 'tests' | 'isolation' | 'risks'>
  /** For a draft. */
  preflight?: Pick<Preflight, 'judge' | 'notes'> & { failing: Latest<Preflight['failing'][0]> }
  amendments: Run['amendments']
  cacheReads: number
  chart: ChartPoint[]
  /** Those that changed the workspace. */
  rounds: Latest<Pick<Round, 'number' | 'changed'>>
  moments: Latest<Moment>
  bestRound: number
  canUndo: boolean
}

export interface HistoryView {
  runs: Latest<Headline>
  metrics: Metrics
  /** The ids of Runs that are left out, as their journals cannot be read. */
  damaged: string[]
}

export interface Team {
  members: { name: string; role: string; status: string }[]
  tasks: { id: string; subject: string; status: string; ownerName?: string }[]
}

/** What the page polls. */
export interface Views {
  glance: Glance
  run: RunView
  history: HistoryView
  agents: { children: ReturnType<Control['children']>; team?: Team }
  tasks: BoardTask[]
  shelf: ShelfItem[]
}

/** `view` is left out when the page already has this revision. */
export interface Polled<View> {
  revision: string
  view?: View
}

type PolledViews = { [Name in keyof Views]: Polled<Views[Name]> }

interface Answers extends PolledViews {
  send: string[]
  diff: Diff
  handoff: { markdown: string; path: string }
  'save-as-skill': string
  'read-item': { text: string; revision: string }
}

export type Answer<Name> = Name extends keyof Answers ? Answers[Name] : unknown

/** `asleep`: the host has not loaded the session, as after a restart. */
export type Reply<Value> = { value: Value } | { failure: Failure; asleep?: true }
