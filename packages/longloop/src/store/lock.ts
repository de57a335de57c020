import { existsSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'

// An open SQLite transaction is the one kernel file lock that Node offers on every platform.
// The kernel drops it when its process dies, so a lock is never stale and never has to be broken.

const SQLITE_BUSY = 5
const isBusy = (error: unknown) =>
  error instanceof Error && 'errcode' in error && error.errcode === SQLITE_BUSY

export interface Lock {
  release(): void
}

/** Takes the lock, or gives up after `waitMs`. The default outlasts another process's `isLocked`. */
export const tryLock = (path: string, waitMs = 25) => take(path, 'BEGIN EXCLUSIVE', waitMs)

/** Many may share a lock, which keeps `tryLock` out. */
export const tryShare = (path: string) => take(path, 'BEGIN; PRAGMA schema_version', 25)

function take(path: string, begin: string, waitMs: number): Lock | undefined {
  const file = new DatabaseSync(path, { timeout: waitMs })
  try {
    file.exec(`PRAGMA journal_mode = MEMORY; ${begin}`)
    return { release: () => file.close() }
  } catch (error) {
    file.close()
    if (isBusy(error)) return undefined
    throw error
  }
}

/** Writes nothing. */
export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false
  const file = new DatabaseSync(path, { readOnly: true })
  try {
    file.exec('PRAGMA schema_version')
    return false
  } catch (error) {
    if (isBusy(error)) return true
    throw error
  } finally {
    file.close()
  }
}
