import { type FSWatcher, watch } from 'node:fs'
import { dirname, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { statOf } from '../tree/disk.ts'
import { foldersAbove } from '../tree/paths.ts'
import { Pace } from './pace.ts'

async function stampsOf(copy: string, paths: Iterable<string>): Promise<Map<string, string>> {
  const [stamps, pace] = [new Map<string, string>(), new Pace()]
  for (const path of paths) {
    if (pace.due) await pace.rest()
    const stats = statOf(join(copy, path))
    stamps.set(path, `${stats?.ino} ${stats?.ctimeMs}`)
  }
  return stamps
}

/** A folder that is moved aside and back leaves no trace on its files. Only Linux reports that exactly. */
function watchMoves(copy: string, folders: Set<string>, moved: Set<string>): FSWatcher[] {
  const parents = new Set(process.platform === 'linux' ? [...folders].map(dirname) : [])
  return [...parents].flatMap((parent) => {
    try {
      const watcher = watch(join(copy, parent), (event, name) => {
        const path = join(parent, name ?? '')
        if (event === 'rename' && folders.has(path)) moved.add(path)
      })
      return watcher.on('error', () => watcher.close())
    } catch {
      // The folder is absent, or the system has no watches left: the stamps still hold.
      return []
    }
  })
}

/** Runs `work`, and tells which of `paths` were written to meanwhile, even if they were then put back. */
export async function watchJudge<Result>(
  copy: string,
  paths: string[],
  work: () => Promise<Result>,
): Promise<{ result: Result; changed: Set<string> }> {
  const moved = new Set<string>()
  const before = await stampsOf(copy, paths)
  const watchers = watchMoves(copy, new Set(paths.flatMap((path) => [...foldersAbove(path)])), moved)
  try {
    const result = await work()
    await setImmediate()
    const after = await stampsOf(copy, paths)
    const isChanged = (path: string) =>
      before.get(path) !== after.get(path) || [...foldersAbove(path)].some((folder) => moved.has(folder))
    return { result, changed: new Set(paths.filter(isChanged)) }
  } finally {
    for (const watcher of watchers) watcher.close()
  }
}
