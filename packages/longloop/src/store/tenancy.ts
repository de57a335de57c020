import { mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { isLive } from '../run/index.ts'
import { LongLoopError } from '../util/errors.ts'
import { isWithin } from '../util/paths.ts'
import { clip, oneLine } from '../util/text.ts'
import { tryLock } from './lock.ts'
import type { RunKey, Store, Tenancy } from './store.ts'

const REGISTRY_WAIT_MS = 10_000

/** Refuses when a Run other than `self` is live in this workspace, above it or below it. */
export function assertVacant(store: Store, workspace: string, self?: string): void {
  for (const { workspace: other, current } of store.tenancies()) {
    if (current === self || !(isWithin(other, workspace) || isWithin(workspace, other))) continue
    const key = { workspace: other, id: current }
    const rival = store.findIfSound(key)
    if (rival ? !isLive(rival.state) : !store.isHeld(key)) continue
    const about = rival ? `${rival.state} ("${oneLine(clip(rival.contract.objective, 60))}")` : 'live'
    const place = other === workspace ? 'this workspace' : other
    throw new LongLoopError(
      'conflict',
      `${current} is ${about} in ${place}. A workspace holds one live Run: resume or stop that one first.`,
    )
  }
}

export function discardDraft(store: Store, key: RunKey): void {
  rmSync(store.runFolder(key), { recursive: true, force: true })
}

/**
 * Makes a Run its workspace's current one, in place of any draft. `enter` runs under the lock that
 * all processes share, so of two that race, the second sees what the first did there.
 */
export function occupy<Result>(store: Store, { workspace, id }: RunKey, enter: () => Result): Result {
  mkdirSync(store.folderOf(workspace), { recursive: true, mode: 0o700 })
  const lock = tryLock(join(store.root, 'lock'), REGISTRY_WAIT_MS)
  if (!lock)
    throw new LongLoopError('conflict', 'Another process is taking too long to start a Run. Try again.')
  try {
    assertVacant(store, workspace, id)
    const before = store.tenancyOf(workspace)?.current
    if (before !== undefined && before !== id) {
      const key = { workspace, id: before }
      if (store.findIfSound(key)?.state === 'draft') discardDraft(store, key)
    }
    writeFileAtomic.sync(
      store.tenancyPath(workspace),
      JSON.stringify({ workspace, current: id } satisfies Tenancy),
    )
    return enter()
  } finally {
    lock.release()
  }
}
