import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { roundMessage } from '@longloop/prompt/text/round'
import type { Session, TurnEnd } from 'longloop'
import { nextRound } from 'longloop/run'
import { faultPoint } from 'longloop/store/fault'
import type { Journal } from 'longloop/store/writer'
import { type Crew, GRACE_MS } from './crew.ts'

/** Tools that would let a fresh worker start a loop of its own, or wait on a person who cannot see it. */
const WITHHELD_FROM_FRESH = [
  'ask_user_question',
  'create_goal',
  'update_goal',
  'ralph',
  'workflow',
  'exit_plan_mode',
  'run_start',
]

/** One round, from its reservation to the end of its turn. */
export class RoundInFlight {
  readonly number: number
  readonly tidyUp: boolean
  readonly startedAt = Date.now()
  /** Set once the round is admitted. */
  worker?: Session
  end?: TurnEnd
  lastWords?: string
  context?: number
  /** What the turn is waiting on a person for. */
  question?: string
  /** A person spoke after the round's message was written, so it is out of date. */
  overtaken = false
  #abandoned = false
  readonly #messageId = randomUUID()
  readonly #ended = Promise.withResolvers<void>()
  readonly #journal: Journal
  readonly #crew: Crew

  constructor(journal: Journal, crew: Crew, tidyUp: boolean) {
    this.#journal = journal
    this.#crew = crew
    this.number = nextRound(journal.run)
    this.tidyUp = tidyUp
  }

  /** Resolves when the turn has ended, or was never admitted. */
  async play(signal: AbortSignal): Promise<void> {
    const { run } = this.#journal
    const kept = this.#crew.takeKeptWorker()
    const session = run.worker === 'fresh' ? kept : this.#crew.owner
    const message = roundMessage(
      { ...run, worker: session ? 'inline' : 'fresh' },
      { now: Date.now(), tidyUp: this.tidyUp },
    )
    this.#journal.append({ type: 'round-reserved', round: this.number, messageId: this.#messageId })
    const turn = session ? this.#playIn(session, message) : this.#playFresh(message, signal)
    await Promise.race([turn, this.#ended.promise])
    session?.withdrawRound(this.#messageId)
  }

  /** The fence: only this round's own message enters, once, and only while it is still true. */
  admit(session: Session, messageId: string): boolean {
    if (messageId !== this.#messageId || this.overtaken || this.worker) return false
    this.#begin(session)
    return true
  }

  isWorkedBy = (session: Session) => this.worker === session && !this.end

  finish(end: TurnEnd): void {
    this.end = end
    this.#ended.resolve()
  }

  cut(): void {
    if (!this.end) this.worker?.cutTurn()
  }

  /** Cuts the turn, and stops waiting for one that will not end. */
  abandon(): void {
    if (this.#abandoned) return
    this.#abandoned = true
    this.overtaken = true
    this.cut()
    void sleep(GRACE_MS, undefined, { ref: false }).then(this.#ended.resolve)
  }

  #begin(worker: Session): void {
    this.#journal.append({ type: 'round-admitted', round: this.number })
    this.worker = worker
  }

  #playIn(session: Session, message: string): Promise<void> {
    session.queueRound(this.#messageId, message)
    faultPoint('round-queued')
    return session.whenIdle()
  }

  async #playFresh(prompt: string, signal: AbortSignal): Promise<void> {
    await this.#crew.releaseIdle()
    const request = {
      label: `LongLoop round ${this.number}`,
      prompt,
      tools: { deny: WITHHELD_FROM_FRESH },
      signal,
    }
    const child = await this.#crew.startChild({ role: 'fresh' }, request, (session) => this.#begin(session))
    await child.result
  }
}
