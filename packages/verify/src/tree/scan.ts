import { readdirSync, type Stats } from 'node:fs'
import { join } from 'node:path'
import { isMainThread } from 'node:worker_threads'
import { LIMITS, LongLoopError } from 'longloop/util'
import { ifPresent, modeOf, settlesAt, statOf } from './disk.ts'
import { byName, type Entry } from './objects.ts'
import { sizeIfUnchanged, unpack } from './packed.ts'
import { childOf } from './paths.ts'
import { type Candidate, mayBecomeEnvironment, type Role } from './rules.ts'
import { drop, type Packed, type Seen, unseen } from './seen.ts'

export const tooManyFiles = (root: string) =>
  new LongLoopError(
    'bad-input',
    `${root} holds more than ${LIMITS.files.toLocaleString('en')} files. Ignore what is not source in .gitignore.`,
  )

export interface ScanOptions {
  root: string
  roleIn: (folder: string) => (entry: Candidate) => Role
  /** The roles have changed, so no folder's listing can be reused. */
  relist: boolean
  /** Only listings are wanted, so the files of a folder that has not changed are left as they were seen. */
  listingsOnly?: boolean
  maxFiles: number
  maxBytes: number
}

/** From there, short paths save the kernel a sixth of a scan. Only the main thread can be sure of staying there. */
function isCurrentFolder(folder: string): boolean {
  const [here, there] = isMainThread ? [statOf('.'), statOf(folder)] : []
  return here !== undefined && here.ino === there?.ino && here.dev === there.dev && process.cwd() === folder
}

/** Brings what was seen up to date by `lstat` alone. It reads no file: `Seal` does, once the size is known to be fine. */
export class Scan {
  files = 0
  bytes = 0
  readonly #options: ScanOptions
  readonly #base: string
  readonly #startedAt = Date.now()

  constructor(options: ScanOptions) {
    this.#options = options
    this.#base = isCurrentFolder(options.root) ? '' : `${options.root}/`
  }

  get overflowed(): boolean {
    return this.files > this.#options.maxFiles || this.bytes > this.#options.maxBytes
  }

  /** False if nothing that counts is there. */
  visit(seen: Seen, path: string, stats: Stats): boolean {
    const mode = modeOf(stats)
    if (mode === undefined) return false
    const same =
      seen.ctime === stats.ctimeMs &&
      seen.mtime === stats.mtimeMs &&
      seen.inode === stats.ino &&
      seen.mode === mode &&
      (mode === 'folder' || seen.size === stats.size)
    if (!same) this.#restamp(seen, mode, stats)
    if (mode === 'folder') {
      const relist = !same || this.#options.relist
      if (relist) this.#list(seen, path)
      this.#visitEntries(seen, path, !relist && this.#options.listingsOnly)
    } else this.#count(seen)
    return true
  }

  #count(file: Seen): void {
    this.files++
    this.bytes += file.size
  }

  /** False if any has changed. Without `prefix`, none is looked at. */
  #countPacked(packed: Packed, prefix?: string): boolean {
    const size = sizeIfUnchanged(packed, prefix === undefined ? undefined : (name) => statOf(prefix + name))
    this.files += size?.files ?? 0
    this.bytes += size?.bytes ?? 0
    return size !== undefined
  }

  #restamp(seen: Seen, mode: Entry['mode'], stats: Stats): void {
    if (seen.entries && mode !== 'folder') seen.entries = seen.packed = seen.outside = undefined
    seen.mode = mode
    seen.hash = ''
    seen.size = mode === 'folder' ? 0 : stats.size
    seen.ctime = settlesAt(stats.ctimeMs) < this.#startedAt ? stats.ctimeMs : 0
    seen.mtime = stats.mtimeMs
    seen.inode = stats.ino
  }

  #list(folder: Seen, path: string): void {
    const known = new Map(unpack(folder).map((entry) => [entry.name, entry]))
    const found = ifPresent(() => readdirSync(`${this.#options.root}/${path}`, { withFileTypes: true }))
    const roleOf = this.#options.roleIn(path)
    const entries: Seen[] = []
    const outside: string[] = []
    for (const entry of found ?? []) {
      const { name } = entry
      const role = roleOf({ name, isFolder: entry.isDirectory() })
      if (role === 'source') entries.push(known.get(name) ?? unseen(name))
      else if (role === 'outside') outside.push(name)
      // Its role rests on what it holds, which does not show in this folder's ctime.
      if (mayBecomeEnvironment(name)) folder.ctime = 0
    }
    folder.entries = entries.sort(byName)
    folder.outside = outside.length > 0 ? outside.sort() : undefined
    folder.hash = ''
  }

  #visitEntries(folder: Seen, path: string, skipFiles = false): void {
    const prefix = path ? `${this.#base}${path}/` : this.#base
    if (folder.packed && !this.#countPacked(folder.packed, skipFiles ? undefined : prefix)) unpack(folder)
    let gone: Set<Seen> | undefined
    for (const entry of folder.entries ?? []) {
      if (skipFiles && entry.mode !== 'folder' && entry.hash) {
        this.#count(entry)
        continue
      }
      const stats = statOf(prefix + entry.name)
      if (!stats && entry.name.includes('\uFFFD')) {
        folder.ctime = 0
        const name = join(this.#options.root, path, entry.name)
        throw new LongLoopError('bad-input', `The name of ${name} is not UTF-8. Rename it.`)
      }
      // Only a folder needs its path, and most entries are files.
      const inner = stats?.isDirectory() ? childOf(path, entry.name) : ''
      if (!stats || !this.visit(entry, inner, stats)) (gone ??= new Set()).add(entry)
      if (!entry.hash) folder.hash = ''
      if (this.overflowed) break
    }
    if (gone) drop(folder, gone)
  }
}
