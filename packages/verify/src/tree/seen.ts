import type { Entry } from './objects.ts'

/** What was last seen at a path. An empty `hash` is yet to be worked out. */
export interface Seen extends Entry {
  /** Zero while a further write could go unnoticed, so that the next scan looks again. */
  ctime: number
  mtime: number
  inode: number
  /** While it has `packed`, only its folders: `unpack` gives all. */
  entries?: Seen[]
  packed?: Packed
  /** A folder's entries whose role is `outside`. */
  outside?: string[]
}

export interface Packed {
  /** Parted by slashes. */
  names: string
  hashes: string
  /** Doubles, in base 64. */
  stamps: string
}

export const unseen = (name: string): Seen => ({
  name,
  mode: 'file',
  hash: '',
  size: 0,
  ctime: 0,
  mtime: 0,
  inode: 0,
})

export function drop(folder: Seen, gone: Set<Seen>): void {
  folder.entries = folder.entries?.filter((entry) => !gone.has(entry))
  folder.hash = ''
  folder.ctime = 0
}
