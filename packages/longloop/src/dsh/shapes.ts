// The parts of DSH's objects that the adapter reads. Its packages are never imported: a second copy
// of one breaks the host, and their exports move between releases.
import type { Team } from '../console/views.ts'
import type { Context } from './plugin.ts'

export interface Block {
  type: string
  text?: string
}

export interface Message {
  id: string
  role: 'user'
  content: Block[]
  source: { kind: string; plugin?: string; form?: string; summary?: string }
}

export interface TurnEndReason {
  kind: string
  reason?: { kind: string }
  error?: { code?: string; message?: string }
}

export type SessionEvent = { time: number } & (
  | { type: 'user/message'; data: Message }
  | { type: 'assistant/message'; data: { message: { content: Block[] } } }
  | { type: 'turn/end'; data: { reason: TurnEndReason } }
  | { type: 'approval/decided'; data: { outcome: string } }
)

export interface Selection {
  provider: string
  model: string
  reasoningEffort?: string
}

export interface DshSession {
  id: string
  header: { version?: number; cwd?: string; origin?: string; parentSession?: string }
  events?: readonly SessionEvent[]
  snapshotEvents?(): readonly SessionEvent[]
  requestHeader?(): { config?: Selection } | undefined
  requestContext(): { contextWindow?: number } | undefined
  append(type: 'user/message', message: Message, options: { surfaceOp: 'append' }): unknown
}

export interface Agent {
  id: string
  ctx: Context
  session: DshSession
  /** As it was created. */
  options?: { model?: string }
  status: string
  inbox: { nextTurn: readonly Message[]; remove(id: string): boolean }
  followup(message: Message): void
  inject(message: Message): void
  cancel(cause: { kind: 'hook'; reason: string }, options: { keepInbox: boolean }): void
  whenIdle(): Promise<void>
}

export interface Execution {
  name: string
  arguments: unknown
  agent?: Agent
  /** Set on a call that a Code Mode program made. */
  parent?: unknown
  signal: AbortSignal
  concludeTurn(): void
}

export interface Subagent {
  result: Promise<{ structured?: unknown }>
  dispose(): Promise<void>
}

interface Job {
  id: string
  label: string
  status: string
  startedAt: number
  /** Called `ownerSession` at first. */
  owner?: string
  ownerSession?: string
}

interface Confined {
  argv: string[]
}

interface Compaction {
  compactNow(agent: Agent, signal: AbortSignal): Promise<unknown>
}

interface PromptPart {
  name: string
  order: number
  text: (context: { agent?: Agent }) => string
}

/** The host's services by name. Those that a profile may lack are optional. */
export interface HostServices {
  agents: {
    get(id: string): Agent | undefined
    list(): Agent[]
    create(options: {
      sessionId: string
      meta: { cwd: string }
      agentOptions: { provider: string; model: string }
      setup(agentCtx: Context): void
    }): Promise<{ agent: Agent }>
  }
  sessions: { flush(session: DshSession): Promise<unknown> }
  tools: {
    get(name: string, scope: Agent): unknown
    register(definition: object): unknown
    restrict(filter: { allow: string[] } | { deny: string[] }): unknown
    guard(guard: (execution: Execution) => string | undefined): unknown
  }
  systemPrompt: {
    section(part: PromptPart): unknown
    context(part: PromptPart): unknown
    variable(name: string, value: PromptPart['text']): unknown
  }
  subagents?:
    | { start(provider: string, task: object): Promise<Subagent> }
    | { startActivation(spec: object): Promise<Subagent> }
  jobs?: {
    /** Only on hosts that know a caller by its session's id. */
    events?: unknown
    list(caller: Agent | string): Job[]
    kill(id: string, caller: Agent | string, reason: string): unknown
  }
  goals?: { get(agent: Agent): { activation: string } | undefined; disarm(agent: Agent): unknown }
  compaction?: Compaction
  agentPresets?: { serviceFor(agent: Agent, name: 'compaction'): Compaction | undefined }
  sandbox?: {
    confine(argv: string[], policy: { mode: string; workspaceRoot: string }): Confined | Promise<Confined>
  }
  sandboxPolicy?: { resolve(request: { session: DshSession }): { mode: string } }
  agentTeams?: {
    tryMembership?(agent: Agent): unknown
    listMembers?(agent: Agent): Team['members']
    listTasks?(agent: Agent): Team['tasks']
  }
  launchEnvironment?: { get(name: string): { source: string } | undefined }
}

export const cwdOf = ({ session }: Agent) => session.header.cwd ?? process.cwd()

export const service = <Name extends keyof HostServices>(ctx: Context, name: Name) =>
  ctx.get(name) as HostServices[Name]
