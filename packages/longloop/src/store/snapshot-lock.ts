import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { LongLoopError } from '../util/errors.ts'
import { tryLock, tryShare } from './lock.ts'
import type { Store } from './store.ts'

const holding =
  (take: typeof tryShare, refusal: string) =>
  async <Result>(store: Store, workspace: string, work: () => Promise<Result>): Promise<Result> => {
    const folder = store.folderOf(workspace)
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const lock = take(join(folder, 'snapshots.lock'))
    if (!lock) throw new LongLoopError('conflict', refusal)
    try {
      return await work()
    } finally {
      lock.release()
    }
  }

/** For work that stores snapshots before any journal names them, which a prune would take for unused. */
export const whileStoring = holding(
  tryShare,
  'This workspace is being pruned. Try again when that has ended.',
)

export const whilePruning = holding(
  tryLock,
  'A preflight or another request is using the snapshots of this workspace. Prune when it has ended.',
)
