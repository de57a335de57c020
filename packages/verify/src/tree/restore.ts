import { chmodSync, readdirSync, rmdirSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { LongLoopError } from 'longloop/util'
import { namingIn } from './case.ts'
import { ifPresent, replaceFile, statOf, readContent } from './disk.ts'
import type { Objects } from './objects.ts'
import { foldersAbove } from './paths.ts'
import type { Difference } from './snapshots.ts'
import type { TreeFile } from './types.ts'

/** Whether removing all that `leaves` clears this path. Anything else there is in no snapshot, and so could not be brought back. */
function clears(workspace: string, path: string, leaves: (path: string) => boolean): boolean {
  const stats = statOf(join(workspace, path))
  if (!stats?.isDirectory()) return !stats || leaves(path)
  return readdirSync(join(workspace, path)).every((name) => clears(workspace, `${path}/${name}`, leaves))
}

function assertNothingInTheWay(workspace: string, changed: Difference[]): void {
  const nameOf = namingIn(workspace)
  const leaving = new Set(changed.filter(({ before }) => before).map(({ path }) => nameOf(path)))
  for (const { path } of changed.filter(({ kind }) => kind === 'added')) {
    const above = [...foldersAbove(path)]
      .reverse()
      .find((folder) => !statOf(join(workspace, folder))?.isDirectory())
    const spot = above ?? path
    if (!clears(workspace, spot, (each) => leaving.has(nameOf(each))))
      throw new LongLoopError(
        'refused',
        `${spot} is in the way, and is in no snapshot. Move it, and restore again.`,
      )
  }
}

function removeEmpty(path: string): void {
  for (const name of readdirSync(path)) removeEmpty(join(path, name))
  rmdirSync(path)
}

function write(objects: Objects, path: string, { hash, mode }: Omit<TreeFile, 'path'>): void {
  const content = objects.get(hash)
  const old = statOf(path)
  if (old?.isDirectory()) removeEmpty(path)
  replaceFile(path, (draft) => {
    if (mode === 'link') return symlinkSync(content, draft)
    writeFileSync(draft, content, { mode: mode === 'executable' ? 0o777 : 0o666 })
    // A snapshot knows only whether a file is executable; its other permissions stay the user's.
    if (old?.isFile())
      chmodSync(draft, mode === 'executable' ? old.mode | ((old.mode & 0o444) >> 2) : old.mode & ~0o111)
  })
}

/** Makes the changes in the workspace, once sure that all of them can be made and undone. */
export function applyChanges(objects: Objects, workspace: string, changed: Difference[]): void {
  assertNothingInTheWay(workspace, changed)
  for (const { path, before, after } of changed) {
    if (after) objects.get(after.hash)
    const content = before && readContent(join(workspace, path), before.mode)
    if (content) objects.secure(content)
  }
  for (const { path } of changed.filter(({ after }) => !after)) {
    ifPresent(() => unlinkSync(join(workspace, path)))
    for (const folder of foldersAbove(path)) {
      if (readdirSync(join(workspace, folder)).length > 0) break
      rmdirSync(join(workspace, folder))
    }
  }
  for (const { path, after } of changed) if (after) write(objects, join(workspace, path), after)
}
