import { readdirSync, readFileSync, statSync } from 'node:fs'
import { posix } from 'node:path'
import type { Change } from 'longloop'
import { LongLoopError } from 'longloop/util'
import { modeOf } from './disk.ts'
import { byName, encodeHead, encodeListing, type Entry, type Objects } from './objects.ts'
import { childOf, fromRoot, fromWorkspace, leadsOut } from './paths.ts'
import type { Edit, TreeFile } from './types.ts'

const MAX_LINKS = 40

export interface Difference extends Change {
  before?: Omit<TreeFile, 'path'>
  after?: Omit<TreeFile, 'path'>
}

const asFile = (entry?: Entry) =>
  entry && entry.mode !== 'folder' ? { hash: entry.hash, mode: entry.mode, size: entry.size } : undefined
const asFolder = (entry?: Entry) => (entry?.mode === 'folder' ? entry.hash : undefined)

/** Each file that differs, skipping every folder whose hash is the same. With no `from`, every file. */
export function differences(objects: Objects, from: string | undefined, to: string): Difference[] {
  const { workspace, root } = objects.head(to)
  const found: Difference[] = []
  function compare(folder: string, old: string | undefined, current: string | undefined): void {
    if (old === current) return
    const [olds, currents] = [old, current].map(
      (hash) => new Map(objects.listing(hash).map((entry) => [entry.name, entry])),
    )
    for (const name of [...new Set([...(olds?.keys() ?? []), ...(currents?.keys() ?? [])])].sort()) {
      const [was, is, path] = [olds?.get(name), currents?.get(name), childOf(folder, name)]
      const [before, after] = [asFile(was), asFile(is)]
      if (before?.hash !== after?.hash || before?.mode !== after?.mode) {
        const kind = before && after ? 'modified' : after ? 'added' : 'deleted'
        found.push({ path: fromWorkspace(workspace, path), kind, before, after })
      }
      compare(path, asFolder(was), asFolder(is))
    }
  }
  compare('', from && objects.head(from).root, root)
  return found
}

export const filesOf = (objects: Objects, snapshot: string): TreeFile[] =>
  differences(objects, undefined, snapshot).flatMap(({ path, after }) => (after ? { path, ...after } : []))

export function readFrom(objects: Objects, snapshot: string, path: string): Buffer | undefined {
  const { workspace, root } = objects.head(snapshot)
  function follow(target: string, links: number): Buffer | undefined {
    if (leadsOut(target) || links > MAX_LINKS) return undefined
    const names = target.split('/')
    let folder: string | undefined = root
    for (const [depth, name] of names.entries()) {
      const entry: Entry | undefined = objects.listing(folder).find((each) => each.name === name)
      if (entry?.mode === 'link') {
        const link = objects.get(entry.hash).toString()
        const next = posix.join(...names.slice(0, depth), link, ...names.slice(depth + 1))
        return posix.isAbsolute(link) ? undefined : follow(next, links + 1)
      }
      if (depth === names.length - 1 && entry && asFile(entry) && objects.has(entry.hash))
        return objects.get(entry.hash)
      folder = asFolder(entry)
    }
    return undefined
  }
  return follow(posix.join(workspace, path), 0)
}

type Edits = [names: string[], edit: Edit][]

/** The folder's entries after `edits`, with every changed folder below it stored. */
function edited(objects: Objects, folder: string | undefined, edits: Edits): Entry[] {
  const entries = new Map(objects.listing(folder).map((entry) => [entry.name, entry]))
  for (const [name, group] of Map.groupBy(edits, ([names]) => names[0] ?? '')) {
    const old = entries.get(name)
    const own = group.findLast(([names]) => names.length === 1)?.[1]
    const below: Edits = group.flatMap(([names, edit]) => (names.length > 1 ? [[names.slice(1), edit]] : []))
    const inner = below.length > 0 ? edited(objects, own === null ? undefined : asFolder(old), below) : []
    if (typeof own === 'string' || own instanceof Uint8Array) {
      const mode = old?.mode === 'executable' ? 'executable' : 'file'
      entries.set(name, { name, mode, hash: objects.put(own), size: Buffer.byteLength(own) })
    } else if (own) entries.set(name, { name, mode: own.mode, hash: own.hash, size: own.size })
    else if (inner.length > 0)
      entries.set(name, {
        name,
        mode: 'folder',
        hash: objects.put(encodeListing('snapshot', inner)),
        size: 0,
      })
    else if (own === null || asFolder(old)) entries.delete(name)
  }
  return [...entries.values()].sort(byName)
}

export function compose(objects: Objects, base: string, edits: (readonly [string, Edit])[]): string {
  const { workspace, root } = objects.head(base)
  const entries = edited(
    objects,
    root,
    edits.map(([path, edit]) => [fromRoot(workspace, path).split('/'), edit]),
  )
  return objects.put(encodeHead({ workspace, root: objects.put(encodeListing('snapshot', entries)) }))
}

/** Links are followed: what a person points at is what they mean to be there. */
export function ingest(objects: Objects, source: string, path = ''): TreeFile[] {
  const stats = statSync(source, { throwIfNoEntry: false })
  if (!stats) throw new LongLoopError('not-found', `${source} does not exist.`)
  const mode = modeOf(stats)
  if (mode !== 'folder')
    return mode ? [{ path, mode, size: stats.size, hash: objects.put(readFileSync(source)) }] : []
  return readdirSync(source)
    .filter((name) => name !== '.git' && name !== '__pycache__')
    .sort()
    .flatMap((name) => ingest(objects, `${source}/${name}`, childOf(path, name)))
}
