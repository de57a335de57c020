import type {
  Author,
  Blocker,
  Contract,
  Digest,
  Dimension,
  Evidence,
  Job,
  Note,
  Policy,
  Preflight,
  Report,
  RoundFacts,
  RoundOutcome,
  Task,
  Trigger,
  Usage,
  Verdict,
  Wait,
} from '../schema/index.ts'
import type { Phrase } from './moments.ts'
import type { Reason, State } from './states.ts'

export interface Round {
  number: number
  worker: 'inline' | 'fresh'
  startedAt: number
  endedAt?: number
  /** Absent while the round is in flight. */
  outcome?: RoundOutcome
  /** The tool with which the worker reported. */
  ending?: 'claim' | 'handoff'
  error?: string
  facts?: RoundFacts
  lastWords?: string
  /** Of its latest attempt. */
  treeAtStart: Digest
  /** The tree that the round left. */
  tree: Digest
  changed: { count: number; paths: string[]; outOfScope: string[] }
  tokens: number
  /** Present when the gate ran on the round's tree. */
  passing?: { criteria: number; tests: number }
  /** The stall count after it; absent until it has been assessed. */
  stall?: number
  /** Its assessment found progress. */
  progressed?: boolean
  /** A full context made the next round a new cycle, or was compacted. */
  relief?: 'cycle' | 'compaction'
}

/** One line of the Run's story, for people. */
export interface Moment {
  seq: number
  at: number
  round: number
  by: Author
  /** An event type, or for a decision its kind. */
  kind: string
  text: string
  phrase?: Phrase
}

/** What happened since the last round was assessed. */
export interface Signals {
  /** What passed for the first time, in words. */
  gains: string[]
  tree: 'unchanged' | 'new' | 'earlier'
  finishedTasks: string[]
  /** Criteria that had passed, and have now failed twice running. */
  regressed: string[]
  newFacts: number
  planChanged: boolean
  testsChanged: boolean
  blocker?: Blocker & { repeated: boolean }
}

/** What the next decision has yet to act on. */
export interface Pending {
  claim?: { summary: string }
  /** Why the last claim was turned back without running the gate. */
  challenge?: string
  /** A reason to run the gate that does not depend on the tree. */
  verify?: Trigger
  /** Why the gate last ran, until the next round or resume. */
  verified?: Trigger
  question?: string
  /** The stall step that has yet to be taken. */
  escalation?: number
  diagnosis?: { text: string; needsPerson: boolean }
  /** The plan must change before it is accepted again. */
  replan?: boolean
  /** What the round in flight was told, kept in case the provider fails and it is sent again. */
  told?: Pick<Pending, 'challenge' | 'diagnosis' | 'escalation'>
  step?: boolean
  /** The last round's provider error has been waited out, or a person has resumed. */
  retry?: boolean
}

export interface Streaks {
  stall: number
  /** Why the stall count last changed. */
  stallWhy: string
  roundsWithoutProgress: number
  silentRounds: number
  refusedClaims: number
  challenges: number
  unrunnable: number
  backoffs: number
}

/** What the Run has ever seen, to tell progress from going in circles. */
export interface History {
  trees: Record<Digest, true>
  /** By criterion id or deliverable: in how many rounds running it has failed since it last passed. */
  passed: Record<string, { failures: number; round: number }>
  finishedTasks: string[]
  lastBlocker?: string
  /** What a person was last asked, until they speak. */
  lastQuestion?: string
  refusedTree?: Digest
  /** The round in which the gate last ran. */
  verifiedRound: number
  /** Jobs that were waited on to the deadline, and are not again unless the worker only waits. */
  outwaitedJobs: string[]
  audits: number
  tidiedUp: boolean
  /** Everything ever pinned, so that what a person unpinned is not pinned again. */
  pinnedTexts: string[]
  refusedClaims: number
}

/** The fold of a journal. Plain data throughout. */
export interface Run {
  id: string
  workspace: string
  createdAt: number
  updatedAt: number
  /** The number of entries folded: it changes whenever anything else does. */
  seq: number

  state: State
  reason?: Reason
  /** Why it stopped, for a person. */
  detail?: string
  wait?: Wait
  /** Its process died, and nothing has opened it since: `suspended` is the reader's own conclusion. */
  abandoned?: true

  contract: Contract
  preflight: Preflight
  policy: Policy
  proposedBy: 'person' | 'model'
  manual: boolean
  /** The session that receives its rounds. */
  session?: string
  canAsk: boolean
  /** Who works the next round. */
  worker: 'inline' | 'fresh'

  /** `time` is as of `updatedAt`; `budgetOf` brings it up to date. */
  spent: Record<Dimension, number> & Usage & { verification: number }
  rounds: Round[]
  tree: Digest
  /** The latest verdict; at first, preflight's. */
  verdict: Verdict
  /** An amendment, an audit or a finished task's check came after the verdict, so it no longer decides anything. */
  verdictSuperseded: boolean
  best: { round: number; tree: Digest; criteria: number; tests: number }
  /** The trees that restores replaced, in the order that `undo` brings them back. */
  undo: Digest[]
  jobs: Job[]

  plan: Task[]
  notes: (Note & { round: number })[]
  evidence: (Evidence & { round: number })[]
  report: Report
  dispute?: Blocker
  pins: {
    id: string
    text: string
    kind: 'earlier' | 'steering' | 'answer'
    round: number
    question?: string
  }[]
  amendments: { at: number; text: string }[]
  /** Criteria that a person accepted. */
  accepted: string[]
  moments: Moment[]

  signals: Signals
  pending: Pending
  streaks: Streaks
  history: History
}
