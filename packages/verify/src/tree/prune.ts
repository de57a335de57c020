import { readdirSync } from 'node:fs'
import { ifPresent, statOf } from './disk.ts'
import type { Objects } from './objects.ts'

export function prune(objects: Objects, keep: { snapshots: string[]; objects: string[] }) {
  const needed = new Set([...keep.objects, ...keep.snapshots])
  const visited = new Set<string>()
  function mark(listing: string): void {
    needed.add(listing)
    if (visited.has(listing) || !objects.has(listing)) return
    visited.add(listing)
    for (const { mode, hash } of objects.listing(listing)) {
      if (mode === 'folder') mark(hash)
      else needed.add(hash)
    }
  }
  for (const snapshot of keep.snapshots) if (objects.has(snapshot)) mark(objects.head(snapshot).root)

  const unneeded = (ifPresent(() => readdirSync(objects.folder)) ?? [])
    .flatMap((prefix) => readdirSync(`${objects.folder}/${prefix}`).map((rest) => prefix + rest))
    .filter((hash) => !needed.has(hash))
    .flatMap((hash) => {
      const stats = statOf(objects.pathOf(hash))
      return stats ? { hash, bytes: stats.size, at: stats.mtimeMs } : []
    })
  // Newest first: a listing vouches for what was stored before it, so it must not outlive any of that.
  for (const { hash } of unneeded.sort((a, b) => b.at - a.at)) objects.remove(hash)
  return { objects: unneeded.length, bytes: unneeded.reduce((sum, { bytes }) => sum + bytes, 0) }
}
