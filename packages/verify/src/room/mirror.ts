import { chmodSync, lstatSync, mkdirSync, readdirSync, unlinkSync } from 'node:fs'
import { settlesAt } from '../tree/disk.ts'
import { isWorthSaving } from '../tree/saved.ts'
import { type Kept, loadKept, saveKept, unknown } from './kept.ts'
import { discard, type Pace } from './pace.ts'

/** What should be at a path. */
export interface Wanted {
  name: string
  isFolder: boolean
  /** Differs whenever a file's content or mode would. */
  version: string
}

export interface Source<Item extends Wanted> {
  /** Paths are from the top of the copy, which is `''`. */
  list(folder: Item, path: string): readonly Item[]
  write(file: Item, path: string, target: string): Promise<void> | void
}

const QUIET = { throwIfNoEntry: false } as const

/** A folder that is kept between visits, and made to match its source by changing only what differs. */
export class Mirror {
  readonly #top: string
  readonly #record: string
  readonly #key: string
  #kept?: Kept
  #newest = 0
  #unsaved = 0

  /** `record` is the file, out of a check's reach, that tells the next process what is in this copy of `root`. */
  constructor(top: string, record: string, root: string) {
    this.#top = top
    this.#record = record
    this.#key = `${root} in ${top}`
  }

  /** Nothing may run in the copy before this time, or its writes could share a ctime with ours. */
  get settlesAt(): number {
    return settlesAt(this.#newest)
  }

  async sync<Item extends Wanted>(source: Source<Item>, top: Item, pace: Pace): Promise<void> {
    let total = 0
    const syncFile = async (file: Item, path: string, target: string, kept: Kept) => {
      await source.write(file, path, target)
      kept.entries = undefined
      kept.version = file.version
      stamp(kept, target)
      this.#unsaved++
    }

    const syncFolder = async (folder: Item, path: string, kept: Kept) => {
      const [here, prefix] = path ? [`${this.#top}/${path}`, `${path}/`] : [this.#top, '']
      const wanted = source.list(folder, path)
      total += wanted.length
      let touched = !kept.entries || !isUntouched(kept, here)
      if (touched) await makeFolder(here)
      const entries = (kept.entries ??= new Map<string, Kept>())
      if (touched || entries.size !== wanted.length || wanted.some(({ name }) => !entries.has(name))) {
        touched = true
        await removeOthers(here, new Set(wanted.map(({ name }) => name)), entries)
      }
      for (const item of wanted) {
        if (pace.due) await pace.rest()
        let entry = entries.get(item.name)
        if (!entry) entries.set(item.name, (entry = unknown()))
        const target = `${here}/${item.name}`
        if (item.isFolder) await syncFolder(item, prefix + item.name, entry)
        else if (entry.entries || entry.version !== item.version || !isUntouched(entry, target)) {
          touched = true
          const old = lstatSync(target, QUIET)
          if (old?.isDirectory()) await discard(target)
          else if (old) unlinkSync(target)
          await syncFile(item, prefix + item.name, target, entry)
        }
        this.#newest = Math.max(this.#newest, entry.ctime)
      }
      if (touched) stamp(kept, here)
      this.#newest = Math.max(this.#newest, kept.ctime)
    }

    this.#kept ??= await loadKept(this.#record, this.#key)
    await syncFolder(top, '', this.#kept)
    if (!isWorthSaving(this.#unsaved, total)) return
    this.#unsaved = 0
    await saveKept(this.#record, this.#key, this.#kept)
  }
}

function stamp(kept: Kept, path: string): void {
  const stats = lstatSync(path, QUIET)
  kept.ctime = stats?.ctimeMs ?? 0
  kept.inode = stats?.ino ?? 0
}

function isUntouched(kept: Kept, path: string): boolean {
  const stats = lstatSync(path, QUIET)
  return stats?.ctimeMs === kept.ctime && stats.ino === kept.inode
}

async function makeFolder(path: string): Promise<void> {
  const stats = lstatSync(path, QUIET)
  if (stats?.isDirectory()) return chmodSync(path, 0o755)
  if (stats) await discard(path)
  mkdirSync(path, { recursive: true })
}

async function removeOthers(folder: string, names: Set<string>, entries: Map<string, Kept>): Promise<void> {
  for (const name of entries.keys()) if (!names.has(name)) entries.delete(name)
  for (const name of readdirSync(folder, 'buffer'))
    if (!names.has(name.toString())) await discard(Buffer.concat([Buffer.from(`${folder}/`), name]))
}
