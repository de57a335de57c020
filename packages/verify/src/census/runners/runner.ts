import type { CensusRoom } from '../room.ts'
import type { Tally } from '../tally.ts'

/** A runner's part in one run of a check. */
export interface Watch {
  /** Text to put at the start of variables. */
  env?: Record<string, string>
  /** Given each line of the check's output. The code under test can print too, so a line may only count against it. */
  onLine?: (line: string) => void
  collect?: (tally: Tally) => Promise<void> | void
}

/**
 * Puts a program on PATH and returns its path. It calls `main`, from `asSource`, if the first matches
 * the shell pattern `when`, and otherwise runs them as a command.
 */
export type WriteWrapper = (name: string, main: string, when: string) => Promise<string>

export interface Runner {
  /** Matches a command that calls it. */
  invokedBy: RegExp
  /** From `asSource`. Runs first in every Node process of a check, and returns true if the process is this runner's. */
  inNode?: string
  /** Python that runs at the start of every interpreter of a check, with the names that probe/python.ts defines. */
  inPython?: string
  watch?: (room: CensusRoom, writeWrapper: WriteWrapper) => Promise<Watch>
}
