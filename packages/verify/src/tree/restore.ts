import { chmodSync, readdirSync, rmdirSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { failureOf, LongLoopError } from 'longloop/util'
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

function remove(workspace: string, path: string): void {
  if (statOf(join(workspace, path))) unlinkSync(join(workspace, path))
  for (const folder of foldersAbove(path)) {
    if (ifPresent(() => readdirSync(join(workspace, folder)))?.length !== 0) break
    ifPresent(() => rmdirSync(join(workspace, folder)))
  }
}

/** Removals come first, to make way. Each change is added to `made` once it is whole. */
function make(objects: Objects, workspace: string, changed: Difference[], made: Difference[] = []): void {
  for (const change of [...changed.filter(({ after }) => !after), ...changed.filter(({ after }) => after)]) {
    if (change.after) write(objects, join(workspace, change.path), change.after)
    else remove(workspace, change.path)
    made.push(change)
  }
}

/** Says how it went. */
function undo(objects: Objects, workspace: string, made: Difference[]): string {
  const reversed = made.map((change) => ({ ...change, before: change.after, after: change.before }))
  try {
    make(objects, workspace, reversed)
    return 'The workspace is as it was.'
  } catch (error) {
    return `The workspace is partly restored, as undoing that failed too: ${failureOf(error).message}.`
  }
}

/** Makes all of the changes in the workspace, or none. */
export function applyChanges(objects: Objects, workspace: string, changed: Difference[]): void {
  assertNothingInTheWay(workspace, changed)
  for (const { path, before, after } of changed) {
    if (after) objects.get(after.hash)
    const content = before && readContent(join(workspace, path), before.mode)
    if (content) objects.secure(content)
  }
  const made: Difference[] = []
  try {
    make(objects, workspace, changed, made)
  } catch (error) {
    const outcome = undo(objects, workspace, made)
    throw new LongLoopError('refused', `The restore failed: ${failureOf(error).message}. ${outcome}`)
  }
}
