// Parsing an object for each file would cost a new process a third of its scan. So a folder's files are saved
// as three strings, and become objects again only where something has changed.
import type { Stats } from 'node:fs'
import { modeOf } from './disk.ts'
import { byName } from './objects.ts'
import type { Packed, Seen } from './seen.ts'

const MODES = ['file', 'executable', 'link'] as const
const HASH_LENGTH = 64
/** The numbers kept of each file, in this order. */
const stampOf = ({ ctime, mtime, inode, size, mode }: Seen) => [
  ctime,
  mtime,
  inode,
  size,
  MODES.findIndex((each) => each === mode),
]
const STAMP_LENGTH = 5

function stampsOf({ stamps }: Packed): Float64Array {
  const numbers = new Float64Array(Buffer.byteLength(stamps, 'base64') / Float64Array.BYTES_PER_ELEMENT)
  Buffer.from(numbers.buffer).write(stamps, 'base64')
  return numbers
}

/** A copy to save. Every hash in it must have been worked out. */
export function pack(seen: Seen): Seen {
  if (!seen.entries) return seen
  const entries = seen.entries.filter(({ mode }) => mode === 'folder').map(pack)
  const files = seen.entries.filter(({ mode }) => mode !== 'folder')
  if (files.length === 0) return { ...seen, entries }
  const packed = {
    names: files.map(({ name }) => name).join('/'),
    hashes: files.map(({ hash }) => hash).join(''),
    stamps: Buffer.from(new Float64Array(files.flatMap(stampOf)).buffer).toString('base64'),
  }
  return { ...seen, entries, packed }
}

/** Puts a folder's packed files back among its entries, and returns those. */
export function unpack(folder: Seen): Seen[] {
  const { packed, entries = [] } = folder
  if (!packed) return entries
  const stamps = stampsOf(packed)
  const files = packed.names.split('/').map((name, index): Seen => {
    const [ctime = 0, mtime = 0, inode = 0, size = 0, mode = 0] = stamps.subarray(index * STAMP_LENGTH)
    const hash = packed.hashes.slice(index * HASH_LENGTH, (index + 1) * HASH_LENGTH)
    return { name, mode: MODES[mode] ?? 'file', hash, size, ctime, mtime, inode }
  })
  folder.packed = undefined
  return (folder.entries = [...entries, ...files].sort(byName))
}

/** How much is packed, if `lookAt` finds every file as it was. Without `lookAt`, that is taken for granted. */
export function sizeIfUnchanged(packed: Packed, lookAt?: (name: string) => Stats | undefined) {
  const [names, stamps] = [packed.names.split('/'), stampsOf(packed)]
  let [at, bytes] = [0, 0]
  for (const name of names) {
    if (lookAt && !matches(lookAt(name), stamps, at)) return undefined
    bytes += stamps[at + 3] ?? 0
    at += STAMP_LENGTH
  }
  return { files: names.length, bytes }
}

const matches = (stats: Stats | undefined, stamps: Float64Array, at: number) =>
  stats !== undefined &&
  stats.ctimeMs === stamps[at] &&
  stats.mtimeMs === stamps[at + 1] &&
  stats.ino === stamps[at + 2] &&
  stats.size === stamps[at + 3] &&
  modeOf(stats) === MODES[stamps[at + 4] ?? -1]
