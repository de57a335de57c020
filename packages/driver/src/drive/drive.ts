import { CallMeter, decide, hasVerificationAllowance, needsNewAgent, overrun } from '@longloop/governors'
import type { GateContext } from '@longloop/verify'
import type { Session } from 'longloop'
import { awaitedJobs, isClockRunning, type Reason, type Run, type State, TICK_MS } from 'longloop/run'
import type { Decision, Wait } from 'longloop/schema'
import type { Journal } from 'longloop/store/writer'
import { clipStart, failureOf, LongLoopError } from 'longloop/util'
import type { Gate } from '../gate.ts'
import { Crew } from './crew.ts'
import { diagnose, readerOf } from './readers.ts'
import { RoundInFlight } from './round.ts'

export interface Stop {
  to: State
  reason: Reason
  detail: string
}

const MAX_REFUSED_ROUNDS = 3
const LAST_WORDS = 2000

/** Drives one Run, from being armed until it stops. */
export class Drive {
  readonly journal: Journal
  readonly run: Run
  readonly gate: Gate
  readonly crew: Crew
  readonly meter: CallMeter
  round?: RoundInFlight
  readonly #sandbox: GateContext['sandbox']
  readonly #halting = new AbortController()
  #halt?: Stop
  /** Ends a diagnosis or compaction that outlasts the budget. */
  #errand?: AbortController
  #alarm = Promise.withResolvers<void>()
  #stirred = false
  #treeIsKnown = false
  #refusedRounds = 0
  #amending: Promise<unknown> = Promise.resolve()

  constructor(journal: Journal, gate: Gate, owner: Session, sandbox: GateContext['sandbox']) {
    this.journal = journal
    this.run = journal.run
    this.gate = gate
    this.crew = new Crew(owner)
    this.meter = new CallMeter(this.run.policy.stuck)
    this.#sandbox = sandbox
  }

  /** Returns why the Run stops, once none of its work is left running. Never rejects. */
  async toStop(): Promise<Stop> {
    const stop = await this.#loop().catch((error: unknown) => this.fail(error))
    this.halt(stop)
    await this.crew.dismiss()
    return this.#halt ?? stop
  }

  async #loop(): Promise<Stop> {
    for (;;) {
      await this.#settle()
      const now = Date.now()
      const decision = decide(this.run, now)
      this.journal.append({ type: 'decided', decision }, now)
      if (decision.kind === 'stop')
        return { to: decision.state, reason: decision.reason, detail: decision.why }
      await this.#act(decision, now)
    }
  }

  async #act(decision: Exclude<Decision, { kind: 'stop' }>, now: number): Promise<void> {
    switch (decision.kind) {
      case 'round':
        return this.#playRound(decision.tidyUp)
      case 'verify':
        return this.#during('verifying', () => this.gate.verify(decision, this.gateContext()))
      case 'audit':
        return this.#during('verifying', () => this.gate.audit(this.gateContext()))
      case 'diagnose':
        return this.#during('running', async () =>
          this.journal.append(await diagnose(this.run, this.crew, this.#errandSignal())),
        )
      case 'compact':
        return this.#during('running', () => this.#compact())
      case 'wait':
        return this.#wait({ on: decision.on, detail: decision.why, deadline: now + decision.ms })
      case 'hold':
        this.moveTo('armed')
        return this.#sleepUntil(() => this.#stirred)
      case 'assess':
        return decision.effect === 'reset' ? this.meter.forgetPatterns() : undefined
      case 'challenge':
      case 'go-fresh':
      case 'drop-carry-forward':
        return undefined
    }
  }

  /** Ends the drive from outside its loop. The first reason given stands. */
  halt(stop: Stop): void {
    this.#halt ??= stop
    this.#halting.abort()
    this.round?.abandon()
    this.#alarm.resolve()
  }

  fail(error: unknown): Stop {
    const stop: Stop = { to: 'paused', reason: 'error', detail: failureOf(error).message }
    this.halt(stop)
    return stop
  }

  get isHalted(): boolean {
    return this.#halting.signal.aborted
  }

  /** Something happened that the next decision must see: it ends any wait. */
  stir(): void {
    this.#stirred = true
    this.#treeIsKnown = false
    this.#alarm.resolve()
  }

  /** Keeps the loop from deciding anything while a person's amendment is applied, each after the last. */
  async whileAmending<Result>(amend: () => Promise<Result>): Promise<Result> {
    const amended = this.#amending.then(amend)
    this.#amending = amended.catch(() => undefined)
    return amended.finally(() => this.stir())
  }

  /** Called several times a second, for the limits and deadlines that only the clock brings on. */
  pulse(now: number): void {
    const { round, run } = this
    const question = round ? round.question : this.crew.owner.openQuestion()
    if (question && run.wait?.detail === question && now >= run.wait.deadline)
      this.halt({ to: 'blocked', reason: 'needs-human', detail: `Nobody answered: ${question}` })
    if (this.isOverLimit(now)) {
      round?.abandon()
      this.#errand?.abort()
    }
    if (isClockRunning(run) && now - run.updatedAt > TICK_MS) this.journal.append({ type: 'tick' })
    this.#alarm.resolve()
  }

  /** Whether the work in hand must end before another model call. */
  isOverLimit(now: number): boolean {
    const { round, run, meter } = this
    if (round?.tidyUp)
      return (
        meter.callsThisRound >= run.policy.toolCallsToTidyUp || now - round.startedAt >= run.policy.waitMs
      )
    return overrun(run, now) !== undefined
  }

  moveTo(to: State, wait?: Wait): void {
    if (this.run.state !== to || wait) this.journal.append({ type: 'moved', to, wait })
  }

  waitForAnswer(question: string): void {
    this.moveTo('waiting', { on: 'person', detail: question, deadline: Date.now() + this.run.policy.waitMs })
  }

  gateContext(signal?: AbortSignal): GateContext {
    return {
      signal: AbortSignal.any([this.#halting.signal, ...(signal ? [signal] : [])]),
      sandbox: this.#sandbox,
      ask: hasVerificationAllowance(this.run) ? readerOf(this.crew, this.run.policy, true) : undefined,
    }
  }

  /** A person's turn goes first, and every decision is made on the workspace as it then is. */
  async #settle(): Promise<void> {
    do {
      this.#stirred = false
      await this.#amending
      await this.#outwaitOwner()
      if (this.#treeIsKnown) continue
      this.#treeIsKnown = true
      await this.gate.observe()
    } while (this.#stirred && !this.isOverLimit(Date.now()))
    this.#halting.signal.throwIfAborted()
  }

  /** The person may have left, so their turn runs on the Run's clock and its questions have a deadline. */
  async #outwaitOwner(): Promise<void> {
    const { owner } = this.crew
    const isOver = () => !owner.isBusy() || this.isOverLimit(Date.now())
    for (;;) {
      this.#halting.signal.throwIfAborted()
      if (isOver()) return
      const question = owner.openQuestion()
      if (question) this.waitForAnswer(question)
      else if (!isClockRunning(this.run)) this.moveTo('running')
      await this.#sleepUntil(() => isOver() || owner.openQuestion() !== question, owner.whenIdle())
    }
  }

  async #sleepUntil(isOver: () => boolean, hint?: Promise<void>): Promise<void> {
    void hint?.then(() => this.#alarm.resolve())
    while (!this.isHalted && !isOver()) {
      this.#alarm = Promise.withResolvers()
      await this.#alarm.promise
    }
    this.#halting.signal.throwIfAborted()
  }

  #errandSignal(): AbortSignal {
    this.#errand = new AbortController()
    return AbortSignal.any([this.#halting.signal, this.#errand.signal])
  }

  async #during(state: State, work: () => Promise<unknown>): Promise<void> {
    this.moveTo(state)
    await work()
    this.#treeIsKnown = false
  }

  async #playRound(tidyUp: boolean): Promise<void> {
    this.moveTo('running')
    // Calls from a person's own turn are no part of this round.
    if (this.meter.callsThisRound > 0) this.meter.endRound(false)
    const round = new RoundInFlight(this.journal, this.crew, tidyUp)
    this.round = round
    try {
      await round.play(this.#halting.signal)
    } finally {
      this.round = undefined
    }
    if (!round.worker) return this.#refuse(round)
    this.#refusedRounds = 0

    this.#treeIsKnown = true
    await Promise.all([this.gate.observe(), this.crew.owner.flush()])
    const live = this.crew.liveJobs()
    if (live.length > 0 || this.run.jobs.length > 0)
      this.journal.append({ type: 'jobs-seen', live, outwaited: false })
    const end = round.end ?? { outcome: 'cut' }
    this.journal.append({
      type: 'round-ended',
      outcome: this.isHalted && end.outcome === 'cut' ? 'cancelled' : end.outcome,
      error: end.error,
      facts: { ...this.meter.endRound(this.run.signals.tree === 'new'), context: round.context },
      lastWords: round.lastWords && clipStart(round.lastWords, LAST_WORDS),
    })
  }

  #refuse({ number, overtaken }: RoundInFlight): void {
    const why = this.isHalted
      ? 'the Run is stopping'
      : overtaken
        ? "a person's message went first"
        : 'the host turned it away'
    this.journal.append({ type: 'round-refused', round: number, why })
    if (!overtaken && ++this.#refusedRounds >= MAX_REFUSED_ROUNDS)
      throw new LongLoopError(
        'host',
        `The host turned round ${number} away ${MAX_REFUSED_ROUNDS} times. Another plugin or hook may be rejecting it.`,
      )
  }

  async #wait(wait: Wait): Promise<void> {
    this.moveTo('waiting', wait)
    const awaited = wait.on === 'job' ? awaitedJobs(this.run) : []
    // No round follows the last subagent, so nobody has a use for one result before the rest.
    const isLastWait = this.run.spent.subagents >= this.run.contract.budget.subagents
    if (awaited.length > 0 && !needsNewAgent(this.run)) this.crew.keepWorker()
    const isJobOver = () => {
      const live = this.crew.liveJobs()
      const ended = awaited.filter(({ id }) => !live.some((job) => job.id === id)).length
      return ended > 0 && (!isLastWait || ended === awaited.length)
    }
    await this.#sleepUntil(
      () => this.#stirred || Date.now() >= wait.deadline || this.isOverLimit(Date.now()) || isJobOver(),
    )
    this.#treeIsKnown = false
    if (isJobOver()) this.journal.append({ type: 'jobs-seen', live: [], outwaited: false })
    else if (awaited.length > 0 && Date.now() >= wait.deadline) {
      this.journal.append({ type: 'jobs-seen', live: this.crew.liveJobs(), outwaited: true })
      this.journal.append({ type: 'noticed', text: `Gave up waiting: ${wait.detail}.` })
    }
  }

  async #compact(): Promise<void> {
    try {
      await this.crew.owner.compact(this.#errandSignal())
    } catch (error) {
      this.#halting.signal.throwIfAborted()
      this.journal.append({
        type: 'noticed',
        text: `The history could not be compacted: ${failureOf(error).message}`,
      })
    }
  }
}
