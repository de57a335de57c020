import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { uptime } from 'node:os'
import { dirname } from 'node:path'
import { threadId } from 'node:worker_threads'
import { hasErrno } from 'longloop/util'
import { ifPresent, statOf } from './disk.ts'

/** Whether the process that had this id at that time still runs. Ids come round again after a restart. */
export function stillRuns(pid: number, at: number): boolean {
  const age = pid === process.pid ? process.uptime() : uptime()
  if (!(pid > 0) || at < Date.now() - age * 1000 - 2000) return false
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return hasErrno(error, 'EPERM')
  }
}

function isAbandoned(path: string): boolean {
  const [stats, pid] = [statOf(path), ifPresent(() => readFileSync(path, 'utf8'))]
  return stats !== undefined && pid !== undefined && !stillRuns(Number(pid), stats.mtimeMs)
}

/**
 * Takes the lock at `path` unless a live process has it, and returns its release. Holders work without
 * yielding, so a lock that needs a heartbeat would not do.
 */
export function claim(path: string): (() => void) | undefined {
  if (isAbandoned(path)) {
    // Only one process may clear it, or the slower would remove the lock that the faster has just taken.
    const release = claim(`${path}.clear`)
    if (release && isAbandoned(path)) rmSync(path, { force: true })
    release?.()
  }
  const draft = `${path}.${process.pid}.${threadId}`
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
  writeFileSync(draft, String(process.pid))
  try {
    linkSync(draft, path)
    return () => rmSync(path, { force: true })
  } catch (error) {
    if (hasErrno(error, 'EEXIST')) return undefined
    throw error
  } finally {
    rmSync(draft, { force: true })
  }
}
