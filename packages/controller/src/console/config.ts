import { z } from 'zod'

const positive = z.int().positive()

export const ConsoleConfig = z.strictObject({
  /** Past this many folders, edits are found by looking every `lookMs`. */
  watchedFolders: positive.default(2000),
  /** How often to look again where edits may go unnoticed. */
  lookMs: positive.default(5000),
  /** How often to walk a workspace that is fully watched, and seems unchanged. */
  recheckMs: positive.default(60_000),
  /** How long a workspace is watched after the last request for it. */
  idleMs: positive.default(120_000),
})
export type ConsoleConfig = z.infer<typeof ConsoleConfig>
