// Processes that left a check's process group, known by a mark in their environment.
import { execFile } from 'node:child_process'
import { readdir, readFile } from 'node:fs/promises'
import { promisify } from 'node:util'
import { kill } from 'longloop/kill'
import { systemProgram } from '../tree/paths.ts'

const MAX_SWEEPS = 20

async function markedInProc(mark: string): Promise<number[]> {
  const found: number[] = []
  for (const pid of await readdir('/proc').catch(() => []))
    if (/^\d+$/.test(pid) && (await readFile(`/proc/${pid}/environ`).catch(() => '')).includes(mark))
      found.push(Number(pid))
  return found
}

async function markedByPs(mark: string): Promise<number[]> {
  const ps = systemProgram('ps')
  if (!ps) return []
  const { stdout } = await promisify(execFile)(ps, ['axeww', '-o', 'pid=', '-o', 'command='], {
    maxBuffer: Infinity,
  }).catch(() => ({ stdout: '' }))
  return stdout
    .split('\n')
    .flatMap((line) => (line.includes(mark) ? (/^\s*(\d+) /.exec(line)?.[1] ?? []) : []))
    .map(Number)
}

/** Windows shows no other process's environment, so there it finds none. */
export async function killMarked(mark: string, platform = process.platform): Promise<void> {
  if (platform === 'win32') return
  // Each sweep finds those that were forked during the last.
  for (let sweeps = 0; sweeps < MAX_SWEEPS; sweeps++) {
    const found = await (platform === 'linux' ? markedInProc : markedByPs)(mark)
    if (found.length === 0) return
    for (const pid of found) kill(pid)
  }
}
