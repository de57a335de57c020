import { setTimeout as sleep } from 'node:timers/promises'
import type { Child, ChildRequest, Session, TurnEnd } from 'longloop'
import type { Job } from 'longloop/schema'
import { clip, oneLine } from 'longloop/util'

/** How long a tool that ignores its cancellation may hold up a stop. */
export const GRACE_MS = 3000

export type Role =
  | { role: 'owner' | 'fresh' | 'helper' }
  /** Reads under `root`, and nothing else. */
  | { role: 'reader'; root: string; verifying: boolean }
  /** A subagent past the limit. It is stopped before its first model call. */
  | { role: 'surplus' }

export type Member = Role & {
  session: Session
  label: string
  startedAt: number
  /** Tool calls in its current turn. */
  calls: number
  lastEnd?: TurnEnd
}

/** The sessions at work for one Run: its owner's, and every child started under it. */
export class Crew {
  readonly owner: Session
  readonly #members = new Map<string, Member>()
  readonly #children = new Map<Child, Session | undefined>()
  /** Jobs from before the Run are the person's: it neither waits for them nor ends them. */
  readonly #earlierJobs: Set<string>
  readonly #helpers = new Set<string>()
  #keptWorker?: Member

  constructor(owner: Session) {
    this.owner = owner
    this.#earlierJobs = new Set(owner.liveJobs().map(({ id }) => id))
    this.add(owner, { role: 'owner' }, 'owner')
  }

  add(session: Session, role: Role, label: string): void {
    this.#members.set(session.id, { ...role, session, label, startedAt: Date.now(), calls: 0 })
    if (role.role === 'helper') this.#helpers.add(session.id)
  }

  /** The host lets go of an idle subagent, and creates it again when it is sent a message. */
  wasHelper = (sessionId: string) => this.#helpers.has(sessionId)

  /** The host gives a job's result only to the agent that started it, so a fresh worker that waits gets the next round too. */
  keepWorker(): void {
    this.#keptWorker = this.children().findLast(({ role }) => role === 'fresh')
  }

  takeKeptWorker(): Session | undefined {
    const kept = this.#keptWorker && this.get(this.#keptWorker.session.id)
    this.#keptWorker = undefined
    return kept?.session
  }

  get = (sessionId: string) => this.#members.get(sessionId)
  remove = (sessionId: string) => this.#members.delete(sessionId)
  children = () => [...this.#members.values()].filter(({ role }) => role !== 'owner')

  async startChild(
    role: Role,
    request: Omit<ChildRequest, 'onCreated'>,
    onCreated?: (child: Session) => void,
  ): Promise<Child> {
    let created: Session | undefined
    const child = await this.owner.startChild({
      ...request,
      onCreated: (session) => {
        created = session
        this.add(session, role, request.label)
        onCreated?.(session)
      },
    })
    this.#children.set(child, created)
    return child
  }

  /** Disposes of children that LongLoop started. Their jobs end with them. */
  async release(children = [...this.#children.keys()]): Promise<void> {
    for (const child of children) this.#children.delete(child)
    await Promise.allSettled(children.map((child) => child.dispose()))
  }

  /** Disposes of earlier workers, but for those with a job that is still running. */
  releaseIdle(): Promise<void> {
    return this.release(
      [...this.#children].flatMap(([child, session]) => (session?.liveJobs().length ? [] : child)),
    )
  }

  /** Background jobs that are running, and subagents until the host lets go of them: only then does it report their result. */
  liveJobs(): Job[] {
    const helpers = this.children().filter(({ role }) => role === 'helper')
    return [
      ...this.#jobs().map(({ id, label }) => ({ id, label: oneLine(clip(label, 120)) })),
      ...helpers.map(({ session }) => ({ id: session.id, label: 'a subagent' })),
    ]
  }

  /** Ends every child and job. The owner's own turn is left to the caller. */
  async dismiss(): Promise<void> {
    const children = this.children().map(({ session }) => session)
    for (const job of this.#jobs()) job.kill()
    for (const child of children) child.cutTurn()
    const ended = Promise.allSettled([this.release(), ...children.map((child) => child.whenIdle())])
    await Promise.race([ended, sleep(GRACE_MS, undefined, { ref: false })])
  }

  #jobs() {
    return [...this.#members.values()]
      .flatMap(({ session }) => session.liveJobs())
      .filter(({ id }) => !this.#earlierJobs.has(id))
  }
}
