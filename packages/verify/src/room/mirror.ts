import { chmodSync, lstatSync, mkdirSync, readdirSync } from 'node:fs'
import { settlesAt } from '../tree/disk.ts'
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

/** What was left at a path. No process can set a ctime, so an equal one shows that nothing has touched it. */
interface Kept {
  version: string
  ctime: number
  inode: number
  entries: Map<string, Kept> | undefined
}

const QUIET = { throwIfNoEntry: false } as const
const unknown = (): Kept => ({ version: '', ctime: 0, inode: 0, entries: undefined })

/** A folder that is kept between visits, and made to match its source by changing only what differs. */
export class Mirror {
  readonly #top: string
  readonly #kept = unknown()
  #newest = 0

  constructor(top: string) {
    this.#top = top
  }

  /** Nothing may run in the copy before this time, or its writes could share a ctime with ours. */
  get settlesAt(): number {
    return settlesAt(this.#newest)
  }

  async sync<Item extends Wanted>(source: Source<Item>, top: Item, pace: Pace): Promise<void> {
    const syncFile = async (file: Item, path: string, target: string, kept: Kept) => {
      await source.write(file, path, target)
      kept.entries = undefined
      kept.version = file.version
      this.#stamp(kept, target)
    }

    const syncFolder = async (folder: Item, path: string, kept: Kept) => {
      const [here, prefix] = path ? [`${this.#top}/${path}`, `${path}/`] : [this.#top, '']
      const wanted = source.list(folder, path)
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
          if (lstatSync(target, QUIET)) await discard(target)
          await syncFile(item, prefix + item.name, target, entry)
        }
      }
      if (touched) this.#stamp(kept, here)
    }

    await syncFolder(top, '', this.#kept)
  }

  #stamp(kept: Kept, path: string): void {
    const stats = lstatSync(path, QUIET)
    kept.ctime = stats?.ctimeMs ?? 0
    kept.inode = stats?.ino ?? 0
    this.#newest = Math.max(this.#newest, kept.ctime)
  }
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
