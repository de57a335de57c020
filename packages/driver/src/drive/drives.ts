import type { Mailbox } from 'longloop/store/writer'
import { failureOf, LongLoopError } from 'longloop/util'
import { stopNotice } from '../records/handoff.ts'
import { stopRun } from '../records/stop.ts'
import type { Member } from './crew.ts'
import type { Drive } from './drive.ts'

const PULSE_MS = 100
/** A child that was ended with its Run still reports to the owner, and that must not start a turn. */
const QUIET_MS = 5000

type Relay = (intent: unknown) => Promise<string[]>

/** The Runs that this process drives. */
export class Drives {
  readonly #active = new Map<string, Drive>()
  readonly #endings = new Map<string, Promise<void>>()
  readonly #stoppedAt = new Map<string, number>()

  get = (runId: string) => this.#active.get(runId)
  all = () => [...this.#active.values()]
  hasJustStopped = (sessionId: string) => Date.now() - (this.#stoppedAt.get(sessionId) ?? 0) < QUIET_MS

  /** Rejects if the stop could not be recorded. */
  settled = (runId: string) => this.#endings.get(runId) ?? Promise.resolve()

  of(sessionId: string): { drive: Drive; member: Member } | undefined {
    for (const drive of this.#active.values()) {
      const member = drive.crew.get(sessionId)
      if (member) return { drive, member }
    }
    return undefined
  }

  /** Takes over the drive's journal, and closes it when the Run stops. `relay` acts on other processes' intents. */
  launch(drive: Drive, mailbox: Mailbox, relay: Relay): void {
    const { run } = drive
    const pulse = setInterval(() => {
      try {
        drive.pulse(Date.now())
        if (drive.isHalted) return
        for (const letter of mailbox.take()) {
          Promise.resolve()
            .then(() => relay(letter.read()))
            .then(
              (notes) => letter.answer({ notes }),
              (error: unknown) => letter.answer({ failure: failureOf(error) }),
            )
            .catch((error: unknown) => drive.fail(error))
        }
      } catch (error) {
        drive.fail(error)
      }
    }, PULSE_MS)
    this.#active.set(run.id, drive)
    const ending = this.#driveToStop(drive).finally(() => clearInterval(pulse))
    ending.catch(() => undefined)
    this.#endings.set(run.id, ending)
  }

  async #driveToStop(drive: Drive): Promise<void> {
    const { run, journal, gate, crew } = drive
    const stop = await drive.toStop()
    try {
      await stopRun(journal, gate, stop)
    } catch (error) {
      const message = `${run.id} stopped (${stop.detail}), and that could not be recorded: ${failureOf(error).message}. Its journal is whole, and it can be resumed.`
      throw new LongLoopError('internal', message, { cause: error })
    } finally {
      this.#active.delete(run.id)
      this.#stoppedAt.set(crew.owner.id, Date.now())
      journal.close()
    }
    // The session may have closed, which is then why the Run stopped.
    await Promise.resolve()
      .then(() => crew.owner.show(...stopNotice(run)))
      .then(() => crew.owner.flush())
      .catch(() => undefined)
  }
}
