import { chmodSync, mkdirSync, readdirSync, unlinkSync } from 'node:fs'
import { setTimeout as delay } from 'node:timers/promises'
import { settlesAt, statOf } from '../tree/disk.ts'
import { isWorthSaving } from '../tree/saved.ts'
import { type Folders, Kept, loadKept, saveKept } from './kept.ts'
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

const labelOf = ({ name, isFolder, version }: Wanted) => (isFolder ? name : `${name}/${version}`)

/** A folder that is kept between visits, and made to match its source by changing only what differs. */
export class Mirror {
  readonly #top: string
  readonly #record: string
  readonly #key: string
  #folders?: Folders
  #syncs = 0
  #newest = 0
  #unsaved = 0

  /** `record` is the file, out of a check's reach, that tells the next process what is in this copy of `root`. */
  constructor(top: string, record: string, root: string) {
    this.#top = top
    this.#record = record
    this.#key = `${root} in ${top}`
  }

  /** Nothing may run in the copy before this ends, or its writes could share a ctime with ours. */
  async settle(): Promise<void> {
    // One tick is enough, even if the clock has been set back.
    const wait = settlesAt(this.#newest) - Math.max(Date.now(), this.#newest)
    if (wait > 0) await delay(wait)
  }

  async sync<Item extends Wanted>(source: Source<Item>, top: Item, pace: Pace): Promise<void> {
    const folders = (this.#folders ??= await loadKept(this.#record, this.#key))
    const sync = ++this.#syncs
    let total = 0

    const syncFolder = async (folder: Item, path: string) => {
      const [here, prefix] = path ? [`${this.#top}/${path}`, `${path}/`] : [this.#top, '']
      const wanted = source.list(folder, path)
      const kept = Kept.after(folders.get(path), wanted.map(labelOf))
      const itself = wanted.length
      folders.set(path, kept)
      kept.sync = sync
      total += wanted.length
      let touched = !kept.isUntouched(itself, here)
      if (touched) {
        await makeFolder(here)
        await removeOthers(here, new Set(wanted.map(({ name }) => name)))
      }
      for (const [place, item] of wanted.entries()) {
        if (pace.due) await pace.rest()
        const target = `${here}/${item.name}`
        if (item.isFolder) await syncFolder(item, prefix + item.name)
        else if (!kept.isUntouched(place, target)) {
          touched = true
          const old = statOf(target)
          if (old?.isDirectory()) await discard(target)
          else if (old) unlinkSync(target)
          await source.write(item, prefix + item.name, target)
          kept.stamp(place, target)
          this.#unsaved++
        }
        this.#newest = Math.max(this.#newest, kept.ctime(place))
      }
      if (touched) kept.stamp(itself, here)
      this.#newest = Math.max(this.#newest, kept.ctime(itself))
    }

    await syncFolder(top, '')
    for (const [path, kept] of folders) if (kept.sync !== sync) folders.delete(path)
    if (!isWorthSaving(this.#unsaved, total)) return
    this.#unsaved = 0
    await saveKept(this.#record, this.#key, folders)
  }
}

async function makeFolder(path: string): Promise<void> {
  const stats = statOf(path)
  if (stats?.isDirectory()) return chmodSync(path, 0o755)
  if (stats) await discard(path)
  mkdirSync(path, { recursive: true })
}

async function removeOthers(folder: string, names: Set<string>): Promise<void> {
  for (const name of readdirSync(folder, 'buffer'))
    if (!names.has(name.toString())) await discard(Buffer.concat([Buffer.from(`${folder}/`), name]))
}
