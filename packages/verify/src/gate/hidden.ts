import { posix, resolve } from 'node:path'
import type { Digest } from 'longloop/schema'
import { failureOf, LongLoopError } from 'longloop/util'
import { type Check, idOf } from '../checks.ts'
import { cleanPath, isUnder } from '../paths.ts'
import type { Tree, TreeFile } from '../tree/index.ts'
import type { Gate } from './gate.ts'

/** Stores a check's hidden files as they are now, each under the path that it will have. */
export async function pinHidden(tree: Tree, { hidden = {} }: Check): Promise<TreeFile[]> {
  const files: TreeFile[] = []
  for (const [place, source] of Object.entries(hidden)) {
    const found = await tree.ingest(resolve(tree.place.workspace, source)).catch((error: unknown) => {
      throw new LongLoopError(
        'refused',
        `The hidden files at ${source} cannot be read: ${failureOf(error).message}`,
      )
    })
    if (found.length === 0) throw new LongLoopError('refused', `There are no hidden files at ${source}.`)
    files.push(...found.map((file) => ({ ...file, path: cleanPath(posix.join(place, file.path)) })))
  }
  return files
}

/** `snapshot` with a check's hidden files in place, and without anything that the worker put among them. */
export async function withHidden({ tree, pins }: Gate, check: Check, snapshot: Digest): Promise<Digest> {
  if (!check.hidden) return snapshot
  const places = Object.keys(check.hidden).map(cleanPath)
  const planted = (await tree.changes(pins.start, snapshot)).filter(
    ({ path, kind }) =>
      kind === 'added' && places.some((place) => isUnder(path, place) || isUnder(place, path)),
  )
  const cleared = await tree.compose(
    snapshot,
    planted.map(({ path }) => [path, null]),
  )
  return tree.compose(
    cleared,
    (pins.hidden[idOf(check)] ?? []).map((file) => [file.path, file]),
  )
}
