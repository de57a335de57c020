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
 * Puts a program on PATH and returns its path. It calls `main`, from `asSource`, if its first argument
 * matches the shell pattern `when`, and otherwise runs its arguments as a command.
 */
export type WriteWrapper = (name: string, main: string, when: string) => Promise<string>

export interface Runner {
  /** Matches a command that calls it. */
  invokedBy: RegExp
  /** Matches the output of a run that had steps of its own to take, had the tests passed. */
  hadMoreToDo?: RegExp
  /** From `asSource`. Runs first in every Node process of a check, and returns true if the process is this runner's. */
  inNode?: string
  /** Python that runs at the start of every interpreter of a check, with the names that probe/python.ts defines. */
  inPython?: string
  watch?: (room: CensusRoom, setup: { writeWrapper: WriteWrapper; keepGoing?: boolean }) => Promise<Watch>
}
