import type { Job, ModelRoute, RoundOutcome, Usage } from './schema/index.ts'

export interface ToolCall {
  name: string
  args: unknown
}

export interface ToolResult {
  text: string
  failed: boolean
  /** Of a shell command. One that is not 0 is no failure of the tool. */
  exitCode?: number
  /** For a call that reads a background job: whether the job is still running. */
  jobRunning?: boolean
}

export interface TurnEnd {
  outcome: Exclude<RoundOutcome, 'unknown'>
  error?: string
}

export interface ChildRequest {
  label: string
  prompt: string
  tools: { allow: string[] } | { deny: string[] }
  /** The JSON Schema of what it must submit. */
  answer?: Record<string, unknown>
  signal: AbortSignal
  /** Called before the child's first step. */
  onCreated(child: Session): void
}

export interface Child {
  /** What it submitted, once its turn has ended. */
  result: Promise<unknown>
  dispose(): Promise<void>
}

/** One live DSH session with its agent. */
export interface Session {
  readonly id: string
  readonly cwd: string
  /** The session that started it, for a subagent. */
  readonly parent: string | undefined
  isBusy(): boolean
  /** What its turn is waiting on a person for. */
  openQuestion(): string | undefined
  whenIdle(): Promise<void>
  hasTool(name: string): boolean
  contextWindow(): number | undefined
  /** What a person has said here, oldest first. */
  personMessages(): { text: string; at: number }[]

  /** Queues a turn. Its message enters only if `HostListener.admit` agrees. */
  queueRound(messageId: string, text: string): void
  withdrawRound(messageId: string): void
  /** Ends the turn in flight. A person's queued messages stay queued. */
  cutTurn(): void
  /** Adds a notice to the conversation without a model call. */
  show(summary: string, text: string): void
  compact(signal: AbortSignal): Promise<void>
  flush(): Promise<void>
  disarmGoal(): void
  startChild(request: ChildRequest): Promise<Child>
  liveJobs(): (Job & { kill(): void })[]
  /** Wraps an argv in the sandbox of this session's shell, with one writable folder. */
  confine(argv: string[], writable: string): Promise<string[]>
}

/** What LongLoop hears from the host, for every session. */
export interface HostListener {
  created(session: Session): void
  disposed(session: Session): void
  personSpoke(session: Session, text: string): void
  goalArmed(session: Session): void
  /** Whether this round message is the one reserved. Any other is dropped unsent. */
  admit(session: Session, messageId: string): boolean
  /** Whether a notice that would start a turn has to wait for the next one instead. */
  defersNotices(session: Session): boolean
  /** Whether the workspace's own instruction files are kept from this session. */
  isIndependent(session: Session): boolean
  /** Called before each model call of a turn. */
  beforeStep(session: Session): void
  routeOf(session: Session): ModelRoute | undefined
  /** `aside` marks a call outside the conversation, such as a compaction. */
  modelCalled(sessionId: string, call: { usage: Usage; model: string; aside: boolean }): void
  said(session: Session, text: string): void
  /** Returns why the call must not run. */
  guard(session: Session, call: ToolCall): string | undefined
  toolFinished(session: Session, call: ToolCall, result: ToolResult): void
  /** The turn now waits on a person's answer or approval. */
  asked(session: Session, question: string): void
  /** `reached` is false where the host has no way to ask anyone. */
  askEnded(session: Session, outcome: { reached: boolean; answer?: string }): void
  turnEnded(session: Session, end: TurnEnd): void
}

/** Everything that the driver needs of DSH. */
export interface Host {
  session(id: string): Session | undefined
  sessions(): Session[]
  listen(listener: HostListener): void
  /** Variables that DSH loaded from a project's `.env`. */
  projectVariables(): string[]
}
