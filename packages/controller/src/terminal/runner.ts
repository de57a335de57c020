import type { Caller, Control } from 'longloop'
import { whyOff } from 'longloop/dsh/boot'
import { featuresOf } from 'longloop/dsh/features'
import { defaultModel } from 'longloop/dsh/models'
import { type Context, use } from 'longloop/dsh/plugin'
import { openSession, type TerminalSession } from 'longloop/dsh/terminal'
import type { Run } from 'longloop/run'
import { LongLoopError } from 'longloop/util'
import type { Calls } from './protocol.ts'

const STEP_POLL_MS = 100

/** Carries out the terminal command's calls, in one session of its own. */
export class Runner implements Calls {
  readonly #ctx: Context
  readonly #onStep: (step: string) => void
  readonly #interrupted = new AbortController()
  /** As this process wrote them. What is on disk by the end could have been written by anyone. */
  readonly #runs = new Map<string, Run>()
  #session?: Promise<TerminalSession>

  constructor(ctx: Context, onStep: (step: string) => void) {
    this.#ctx = ctx
    this.#onStep = onStep
    this.#ifUp?.watch((run) => this.#runs.set(run.id, run))
  }

  get #ifUp(): Control | undefined {
    return use(this.#ctx, 'longLoop')
  }

  get #control(): Control {
    if (this.#ifUp) return this.#ifUp
    throw new LongLoopError('host', `LongLoop is off: ${whyOff(this.#ctx)} See: longloop doctor`)
  }

  start: Calls['start'] = ({ caller, contract, options }) =>
    this.#inSession(caller, async (from) => {
      let shown: string | undefined
      const steps = setInterval(() => {
        const attempt = this.#control.attempt(from.session)
        if (attempt?.status === 'preflight' && attempt.step !== shown) this.#onStep((shown = attempt.step))
      }, STEP_POLL_MS)
      return this.#control
        .start(from, contract, { ...options, signal: this.#interrupted.signal })
        .finally(() => clearInterval(steps))
    })

  send: Calls['send'] = ({ caller, intent, id }) =>
    this.#inSession(caller, (from) => this.#control.send(from, intent, id))

  verify: Calls['verify'] = ({ caller, contract }) =>
    this.#inSession(caller, (from) => this.#control.verify(from, contract, this.#interrupted.signal))

  settle: Calls['settle'] = async ({ id }) => {
    await this.#control.settled(id)
    const run = this.#runs.get(id)
    if (run) return run
    throw new LongLoopError('conflict', `Another process is driving ${id}.`)
  }

  describe: Calls['describe'] = async () => {
    const { provider, model } = defaultModel(this.#ctx)
    return {
      model: `${provider}/${model}`,
      features: featuresOf(this.#ctx),
      started: this.#ifUp !== undefined,
    }
  }

  async interrupt(why: string): Promise<void> {
    this.#interrupted.abort(new LongLoopError('refused', why))
    await this.#ifUp?.suspend(why)
  }

  async close(): Promise<void> {
    await this.interrupt('The longloop command ended.')
    await (await this.#session)?.flush()
  }

  async #inSession<Result>(
    caller: Caller,
    work: (from: Caller & { session: string }) => Promise<Result>,
  ): Promise<Result> {
    const { signal } = this.#interrupted
    const session = await (this.#session ??= openSession(this.#ctx, caller.workspace))
    const result = await work({ ...caller, session: session.id })
    // An interrupt that came meanwhile found no Run to suspend.
    if (signal.aborted) await this.#control.suspend((signal.reason as Error).message)
    return result
  }
}
