import { type ChildProcess, spawnSync } from 'node:child_process'
import { hasErrno } from './errors.ts'

/** Ends a process, or with a negative id a process group, if it is still there. */
export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL')
  } catch (error) {
    if (!hasErrno(error, 'ESRCH', 'EPERM')) throw error
  }
}

/** Ends a child that leads a process group, and all of that group. */
export function killTree({ pid, exitCode }: Pick<ChildProcess, 'pid' | 'exitCode'>): void {
  if (pid === undefined) return
  if (process.platform !== 'win32') kill(-pid)
  // Windows has no groups, and soon gives the id of a process that has ended to another.
  else if (exitCode === null) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'])
}
