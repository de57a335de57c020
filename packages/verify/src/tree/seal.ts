import { hashFile, hashOf } from './disk.ts'
import { encodeListing, type Entry, type ListingKind } from './objects.ts'
import { unpack } from './packed.ts'
import { drop, type Seen } from './seen.ts'
import type { FileMode } from './types.ts'

const EMPTY = hashOf(encodeListing('snapshot', []))

/** As in git, a folder with no file below it is no part of a snapshot. */
const isHollow = (seen: Entry) => seen.mode === 'folder' && seen.hash === EMPTY

export const listingOf = (kind: ListingKind, folder: Seen) =>
  encodeListing(
    kind,
    unpack(folder).filter((entry) => !isHollow(entry)),
  )

export type Hasher = (path: string, mode: FileMode, size: number) => Pick<Entry, 'hash' | 'size'> | undefined

/** Works out every missing hash, and counts the files that it had to read. */
export class Seal {
  filesRead = 0
  readonly #kind: ListingKind
  readonly #hasher: Hasher

  constructor(kind: ListingKind, hasher: Hasher = hashFile) {
    this.#kind = kind
    this.#hasher = hasher
  }

  /** False if it has gone since the scan. */
  visit(seen: Seen, path: string): boolean {
    if (seen.hash) return true
    if (seen.mode !== 'folder') {
      this.filesRead++
      const content = this.#hasher(path, seen.mode, seen.size)
      if (content) Object.assign(seen, content)
      return content !== undefined
    }
    const gone = (seen.entries ?? []).filter((entry) => !this.visit(entry, `${path}/${entry.name}`))
    if (gone.length > 0) drop(seen, new Set(gone))
    seen.hash = hashOf(listingOf(this.#kind, seen))
    return true
  }
}
