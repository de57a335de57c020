import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { LongLoopError } from 'longloop/util'
import { hashOf, ifPresent, replaceFile, statOf } from './disk.ts'
import type { FileMode } from './types.ts'

export interface Entry {
  name: string
  mode: FileMode | 'folder'
  hash: string
  size: number
}

/** What a digest names. */
export interface Head {
  /** The workspace's path from the project's root. */
  workspace: string
  root: string
}

/** A stored `snapshot` listing vouches that all below it is stored. Below a `fingerprint`, only listings are. */
export type ListingKind = 'snapshot' | 'fingerprint'

type Row = [name: string, mode: Entry['mode'], hash: string, size: number]

const RECENT_LISTINGS = 100

export const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1)

/** `entries` are in order of name. */
export const encodeListing = (kind: ListingKind, entries: readonly Entry[]) =>
  JSON.stringify([kind, ...entries.map(({ name, mode, hash, size }): Row => [name, mode, hash, size])])

export function decodeListing(bytes: Buffer): Entry[] {
  const [, ...rows] = JSON.parse(bytes.toString()) as [ListingKind, ...Row[]]
  return rows.map(([name, mode, hash, size]) => ({ name, mode, hash, size }))
}

export const encodeHead = ({ workspace, root }: Head) => JSON.stringify({ workspace, root })

/** Files, listings and records, each stored once under the hash of its bytes. */
export class Objects {
  readonly folder: string
  /** Reading a file by its path goes through every folder above it. */
  readonly #recentListings = new Map<string, readonly Entry[]>()

  constructor(store: string) {
    this.folder = join(store, 'objects')
  }

  pathOf(hash: string): string {
    return `${this.folder}/${hash.slice(0, 2)}/${hash.slice(2)}`
  }

  /** A power cut leaves the newest objects empty. Those do not count, and so are stored again. */
  has(hash: string): boolean {
    const stats = statOf(this.pathOf(hash))
    return stats !== undefined && (stats.size > 0 || hash === hashOf(''))
  }

  put(content: string | Uint8Array): string {
    const hash = hashOf(content)
    if (!this.has(hash))
      replaceFile(this.pathOf(hash), (draft) => writeFileSync(draft, content, { mode: 0o600 }))
    return hash
  }

  /** Like `put`, for bytes about to lose their only other copy: mends a damaged object and waits for the disk. */
  secure(content: Uint8Array): void {
    replaceFile(this.pathOf(hashOf(content)), (draft) =>
      writeFileSync(draft, content, { mode: 0o600, flush: true }),
    )
  }

  /** Undefined unless it is stored and sound. */
  find(hash: string): Buffer | undefined {
    const content = ifPresent(() => readFileSync(this.pathOf(hash)))
    return content && hashOf(content) === hash ? content : undefined
  }

  get(hash: string): Buffer {
    const content = this.find(hash)
    if (content) return content
    throw this.has(hash)
      ? new LongLoopError('damaged', `The stored object ${this.pathOf(hash)} no longer matches its hash.`)
      : new LongLoopError('not-found', `Nothing is stored as ${hash.slice(0, 12)}. It may have been pruned.`)
  }

  remove(hash: string): void {
    rmSync(this.pathOf(hash), { force: true })
  }

  record<Value>(hash: string): Value {
    return JSON.parse(this.get(hash).toString()) as Value
  }

  head(digest: string): Head {
    return this.record<Head>(digest)
  }

  listing(hash: string | undefined): readonly Entry[] {
    if (hash === undefined) return []
    const recent = this.#recentListings.get(hash)
    if (recent) return recent
    const entries = decodeListing(this.get(hash))
    if (this.#recentListings.size >= RECENT_LISTINGS) this.#recentListings.clear()
    this.#recentListings.set(hash, entries)
    return entries
  }
}
