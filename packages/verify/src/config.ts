import { Duration } from 'longloop/schema'
import { z } from 'zod'
import { RoomConfig, TreeConfig } from './room/index.ts'

export const VerifyConfig = z
  .strictObject({
    /** For a command that has not been timed yet. */
    firstTimeout: Duration.prefault('30m'),
    /** A check with no `timeout` gets this many times what it took at preflight, and at least `minTimeout`. */
    timeoutFactor: z.number().min(1).default(5),
    minTimeout: Duration.prefault('5m'),
    /** Checks that take this long in all run after every round. */
    quick: Duration.prefault('30s'),
    /** Further runs of a failing check on the starting tree, unless one takes longer than `rerunUnder`. */
    flakyReruns: z.int().min(0).default(2),
    rerunUnder: Duration.prefault('2m'),
    /** Characters that a verdict keeps of the end of each stream. */
    outputTail: z.int().positive().default(3000),
    maxGaps: z.int().positive().default(10),
    room: RoomConfig.prefault({}),
    tree: TreeConfig.prefault({}),
  })
  .prefault({})
export type VerifyConfig = z.infer<typeof VerifyConfig>
