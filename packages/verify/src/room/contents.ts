import { isUtf8 } from 'node:buffer'
import { createHash, randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { copyFile } from 'node:fs/promises'
import { basename, dirname, isAbsolute, join, posix } from 'node:path'
import { hasErrno, LongLoopError } from 'longloop/util'
import { ifPresent, modeOf, readContent, realPath, settlesAt, statAsIfHere, statOf } from '../tree/disk.ts'
import { decodeListing, type Entry, type Objects } from '../tree/objects.ts'
import { childOf, foldersAbove } from '../tree/paths.ts'
import { isInstalledCache } from '../tree/rules.ts'
import { unpooled } from './kept.ts'
import type { Source, Wanted } from './mirror.ts'
import type { Borrowed, Plan } from './plan.ts'
import type { Relocation } from './relocate.ts'

export interface Item extends Wanted {
  mode: Entry['mode']
  size: number
  /** Its object, if it is in the snapshot. */
  hash?: string
  /** Set if it comes from the live tree. A folder may be both. */
  borrowed?: Borrowed
}

/** Larger files are copied off the main thread, and never searched for paths. */
const SMALL_BYTES = 1024 * 1024
/** Generated files are dated before every source, so that a build tool makes them again from the copy. */
const LONG_AGO = new Date('2000-01-01')
/** So is what a build may have left among the source: objects, libraries, and programs or stamps with no ending. */
const MAY_BE_BUILT = /\.(o|obj|a|so|dylib|exe|out|bin|class|test)$|^(?!configure$|(GNU)?[Mm]akefile$)[^.]+$/
const BEFORE_SOURCE = new Date('2001-01-01')
/** The files in which installers record where the project is. */
const NAMES_PROJECT =
  /(^|\/)(\.?bin|Scripts)\/[^/]+$|\.(pth|egg-link)$|\/(__editable__|_editable_)[^/]*$|\/(pyvenv\.cfg|direct_url\.json|\.modules\.yaml|\.pnpm-workspace-state[^/]*)$/
const NEVER_BORROWED = /^(\.git|\.longloop|__pycache__)$/

const folderItem = (name: string, hash?: string): Item => ({
  name,
  isFolder: true,
  mode: 'folder',
  version: '',
  size: 0,
  hash,
})
const permissions = ({ mode }: Item) => (mode === 'executable' ? 0o755 : 0o644)

/** The listing last read for each folder, as bytes to spare the heap. One visit hands them to the next. */
export type Listings = Map<string, { hash: string; bytes: Buffer }>

/** What belongs in the copy: a snapshot, and around it what is borrowed from the live tree. */
export class Contents implements Source<Item> {
  /** Links that were left out because they lead outside the project. */
  readonly dropped: string[] = []
  readonly top: Item
  readonly #objects: Objects
  readonly #plan: Plan
  readonly #relocation: Relocation
  readonly #listings: Listings
  /** For each folder, the names in it that are borrowed or lead to something borrowed. */
  readonly #grafts = new Map<string, Set<string>>()

  constructor(objects: Objects, plan: Plan, relocation: Relocation, listings: Listings) {
    this.#objects = objects
    this.#plan = plan
    this.#relocation = relocation
    this.#listings = listings
    this.top = folderItem('', objects.head(plan.snapshot).root)
    for (const path of [plan.workspace, ...plan.borrowed.keys()].filter(Boolean))
      for (const step of [path, ...foldersAbove(path)]) {
        const parent = step.includes('/') ? posix.dirname(step) : ''
        this.#grafts.set(parent, (this.#grafts.get(parent) ?? new Set<string>()).add(basename(step)))
      }
  }

  list(folder: Item, path: string): Item[] {
    const stored = this.#stored(folder.hash, path)
    const items =
      folder.borrowed || this.#grafts.has(path) ? this.#withBorrowed(stored, folder, path) : stored
    return items.filter((item) => item.mode !== 'link' || this.#keepsLink(item, childOf(path, item.name)))
  }

  #stored(listing: string | undefined, path: string): Item[] {
    if (listing === undefined) return []
    let known = this.#listings.get(path)
    if (known?.hash !== listing)
      this.#listings.set(path, (known = { hash: listing, bytes: unpooled(this.#objects.get(listing)) }))
    return decodeListing(known.bytes).map(({ name, mode, hash, size }) => {
      const version = mode === 'file' ? hash : mode + hash
      return { name, isFolder: mode === 'folder', mode, version, size, hash }
    })
  }

  #withBorrowed(stored: Item[], folder: Item, path: string): Item[] {
    const items = new Map(stored.map((item) => [item.name, item]))
    const inherited = folder.borrowed ? this.#liveNames(path, folder.borrowed) : []
    for (const name of new Set([...inherited, ...(this.#grafts.get(path) ?? [])])) {
      const inner = childOf(path, name)
      const borrowed = this.#plan.borrowed.get(inner) ?? folder.borrowed
      const [own, live] = [items.get(name), borrowed ? this.#live(inner, name, borrowed) : folderItem(name)]
      if (live && !own) items.set(name, live)
      else if (live?.isFolder && own?.isFolder) items.set(name, { ...live, hash: own.hash })
    }
    return [...items.values()]
  }

  #liveNames(path: string, borrowed: Borrowed): string[] {
    if (borrowed === 'mounted') return []
    const names = ifPresent(() => fs.readdirSync(join(this.#plan.root, path))) ?? []
    if (borrowed === 'exposed') return names
    return names.filter((name) => {
      const inner = childOf(path, name)
      return !NEVER_BORROWED.test(name) && !isInstalledCache(inner) && !this.#plan.barred.has(inner)
    })
  }

  #live(path: string, name: string, borrowed: Borrowed): Item | undefined {
    const { root } = this.#plan
    const source = join(root, path)
    const follows = borrowed !== 'generated' && this.#plan.borrowed.has(path)
    const stats = follows ? statAsIfHere(root, source) : statOf(source)
    const mode = stats && (borrowed === 'linked' ? 'link' : modeOf(stats))
    if (!stats || !mode) return undefined
    const stamp = settlesAt(stats.ctimeMs) < Date.now() ? `${stats.ino} ${stats.ctimeMs}` : randomUUID()
    const version = `${borrowed} ${this.#relocation.moves} ${stamp}`
    return { name, isFolder: mode === 'folder', mode, version, size: stats.size, borrowed }
  }

  #targetOf({ hash, borrowed }: Item, path: string): string {
    const source = join(this.#plan.root, path)
    if (borrowed === 'linked') return source
    const target = hash ? this.#objects.get(hash) : readContent(source, 'link')
    return this.#relocation.link(path, target?.toString() ?? '.')
  }

  /** Dependencies may lead outside, as an environment does to its interpreter. */
  #keepsLink(item: Item, path: string): boolean {
    if (item.borrowed && item.borrowed !== 'generated') return true
    if (!isAbsolute(this.#targetOf(item, path)) || this.#plan.exposes(path)) return true
    this.dropped.push(path)
    return false
  }

  async write(item: Item, path: string, target: string): Promise<void> {
    if (item.mode === 'link') return this.#link(item, path, target)
    if (item.borrowed === 'mounted') return fs.writeFileSync(target, '')
    if (item.hash === undefined) return this.#borrow(item, path, target)
    const content = item.size > SMALL_BYTES ? undefined : this.#objects.find(item.hash)
    if (content) fs.writeFileSync(target, content, { mode: permissions(item) })
    else await this.#copyChecked(item, item.hash, path, target)
    if (MAY_BE_BUILT.test(item.name)) fs.utimesSync(target, BEFORE_SOURCE, BEFORE_SOURCE)
  }

  /** Windows lets anyone make a junction, as pnpm does, but a link only with a privilege. Elsewhere the type is ignored. */
  #link(item: Item, path: string, target: string): void {
    const toFolder = ifPresent(() => fs.statSync(join(this.#plan.root, path)).isDirectory())
    fs.symlinkSync(this.#targetOf(item, path), target, toFolder ? 'junction' : 'file')
  }

  /** A file that was too large to keep, or is damaged in the store, comes from the live tree while it is the same. */
  async #copyChecked(item: Item, hash: string, path: string, target: string): Promise<void> {
    for (const source of [this.#objects.pathOf(hash), join(this.#plan.root, path)]) {
      if (!(await copy(source, target, item))) continue
      const hasher = createHash('sha256')
      for await (const chunk of fs.createReadStream(target)) hasher.update(chunk as Buffer)
      if (hasher.digest('hex') === hash) return
    }
    throw new LongLoopError(
      'not-found',
      `${path} has changed, and the snapshot holds no sound copy of it: it may be larger than tree.keptFileBytes.`,
    )
  }

  async #borrow(item: Item, path: string, target: string): Promise<void> {
    const source = realPath(join(this.#plan.root, path))
    if (!source) return
    if (item.size > SMALL_BYTES) {
      if (!(await copy(source, target, item))) return
    } else {
      const content = readContent(source, 'file')
      if (!content) return
      const moved = this.#namesProject(item, path, content)
        ? this.#relocation.text(content.toString())
        : content
      fs.writeFileSync(target, moved, { mode: permissions(item) })
    }
    if (item.borrowed === 'generated') fs.utimesSync(target, LONG_AGO, LONG_AGO)
  }

  #namesProject({ borrowed }: Item, path: string, content: Buffer): boolean {
    const { root, moves } = this.#relocation
    if (!moves || !content.includes(root) || content.includes(0) || !isUtf8(content)) return false
    // A root as short as /app also turns up as a route or a module's name.
    return NAMES_PROJECT.test(path) || (borrowed !== 'installed' && dirname(dirname(root)) !== dirname(root))
  }
}

/** False if the source has gone. */
async function copy(source: string, target: string, item: Item): Promise<boolean> {
  if (!statOf(source)?.isFile()) return false
  try {
    await copyFile(source, target, fs.constants.COPYFILE_FICLONE)
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'EACCES')) return false
    throw error
  }
  fs.chmodSync(target, permissions(item))
  fs.utimesSync(target, new Date(), new Date())
  return true
}
