import type { Run } from './run/index.ts'
import type {
  Blocker,
  Contract,
  ContractInput,
  Digest,
  Evidence,
  IntentInput,
  Note,
  Report,
  SnapshotRef,
  Task,
  Verdict,
} from './schema/index.ts'
import type { Failure } from './util/errors.ts'

/** Where a request comes from. */
export interface Caller {
  /** An absolute path. */
  workspace: string
  /** The DSH session that would take the rounds. Absent where no host is running. */
  session?: string
  /** Whether anyone is there to answer a question. True unless stated. */
  canAsk?: boolean
}

export interface StartOptions {
  /** Confirms a draft; never overrides a refusal. */
  yes?: boolean
  /** Leaves a draft even where the Run could start at once. */
  draft?: boolean
  manual?: boolean
  signal?: AbortSignal
}

/** A start or command whose outcome is in no journal: preflight is under way, or it failed. */
export type Attempt =
  | { status: 'preflight'; objective: string; step: string }
  | ({ status: 'failed' } & Failure)

export interface Change {
  path: string
  kind: 'added' | 'modified' | 'deleted'
}

export interface Diff {
  changes: Change[]
  /** A unified diff, cut where it is very long. */
  patch: string
}

/**
 * Everything that a person can do with Runs: `ctx.longLoop` in the host, and the same object without one.
 * Failures are `LongLoopError`s. A returned `Run` is for reading only.
 */
export interface Control {
  /** Runs preflight, and returns a Run that is under way or a draft. A refused start leaves no Run. */
  start(caller: Caller, contract: ContractInput, options?: StartOptions): Promise<Run>
  /** Resolves once the process that holds the Run has acted. `id` defaults to the workspace's current Run. */
  send(caller: Caller, intent: IntentInput, id?: string): Promise<{ run: Run; notes: string[] }>

  /** The Run with this id, or else the workspace's live Run, or else its latest. Cheap enough to poll. */
  find(workspace: string, id?: string): Run | undefined
  /** Newest first. */
  list(workspace: string): Run[]
  /** The ids of the Runs that `list` leaves out because their journal cannot be read. */
  damaged(workspace: string): string[]
  /** Walks the workspace. The Run's verdict is stale when this is not its tree. */
  currentTree(run: Run): Promise<Digest>
  /** The handoff as of now, and where the workspace's copy of it has been written. */
  handoff(run: Run): Promise<{ markdown: string; path: string }>
  /** What one round changed; without `snapshot`, everything from the start to the workspace as it is. */
  diff(run: Run, snapshot?: SnapshotRef): Promise<Diff>
  /** The gate alone, recording nothing: on the given contract, or on the current Run's contract and pins. */
  verify(
    caller: Caller,
    contract?: ContractInput,
    signal?: AbortSignal,
  ): Promise<{ contract: Contract; verdict: Verdict }>
  /** Drops the snapshots of all but the newest `keep` finished Runs. Never a journal. */
  prune(workspace: string, keep?: number): Promise<{ objects: number; bytes: number }>

  attempt(session: string): Attempt | undefined
  /** Shows a failure where a command's own output cannot be seen; `undefined` clears it. */
  reportFailure(session: string, failure: Failure | undefined): void
  /** Calls back after each entry that this process appends to any journal. Returns the way to stop. */
  watch(listener: (run: Run) => void): () => void
  /** Resolves when this process no longer drives the Run, with its handoff written. */
  settled(id: string): Promise<void>
  /** Suspends every Run that this process drives, each with a handoff. */
  suspend(why: string): Promise<void>
  /** The children at work for a Run that this process drives. */
  children(id: string): { session: string; role: string; label: string; startedAt: number }[]

  /** The model's proposal: always a draft. */
  propose(session: string, contract: ContractInput, signal: AbortSignal): Promise<Run>
  /** The Run that this session works on, as its owner or as a child. */
  workOf(session: string): Work | undefined
}

/** Everything that a model can do to a Run. Nothing here weakens a contract or raises a budget. */
export interface Work {
  readonly run: Run
  /** A helper is a subagent that the worker started. */
  readonly role: 'worker' | 'helper'
  plan(tasks: Task[]): void
  note(note: Note): void
  addEvidence(evidence: Pick<Evidence, 'kind' | 'pointer' | 'criteria'>): Promise<Evidence>
  verify(criteria: string[] | undefined, signal: AbortSignal): Promise<Verdict>
  claim(summary: string, evidenceIds: string[]): void
  block(blocker: Blocker): void
  /** Leaves a report for the next worker, and returns the path of the handoff. */
  handOff(report: Report): Promise<string>
}
