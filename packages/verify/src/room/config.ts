import { z } from 'zod'
import { TREE_DEFAULTS } from '../tree/config.ts'

const count = (fallback: number) => z.int().positive().default(fallback)

export const RoomConfig = z.strictObject({
  /** `auto` takes the best that works here. `no-overlay` is bubblewrap as it runs before 0.11. */
  isolation: z.enum(['auto', 'no-overlay', 'portable']).default('auto'),
  /** Kept from the end of each stream. */
  outputBytes: count(10 * 1024 * 1024),
  /** Each costs a mount. Judge files past this many are only compared afterwards. */
  readOnlyFiles: count(200),
})
export type RoomConfig = z.infer<typeof RoomConfig>

export const TreeConfig = z.strictObject({
  keptFileBytes: count(TREE_DEFAULTS.keptFileBytes),
  ignoredFolderBytes: count(TREE_DEFAULTS.ignoredFolderBytes),
  ignoredFolderFiles: count(TREE_DEFAULTS.ignoredFolderFiles),
  patchChars: count(TREE_DEFAULTS.patchChars),
})
export type TreeConfig = z.infer<typeof TreeConfig>
