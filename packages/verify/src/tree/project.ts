import { join, resolve } from 'node:path'
import { LIMITS, LongLoopError } from 'longloop/util'
import type { TreeLimits } from './config.ts'
import { hashFile, readContent, statAsIfHere, statOf } from './disk.ts'
import { byName, encodeHead, encodeListing, type Head, type Objects } from './objects.ts'
import { pack, unpack } from './packed.ts'
import { childOf, fromWorkspace } from './paths.ts'
import { isEnvironment, isInstalledCache, type PinnedScope, Rules } from './rules.ts'
import { Saved } from './saved.ts'
import { Scan, tooManyFiles } from './scan.ts'
import { type Hasher, listingOf, Seal } from './seal.ts'
import { drop, type Seen, unseen } from './seen.ts'
import type { Dependencies, Place } from './types.ts'

/** The way from a workspace up to its project's root. */
export const rootFrom = (workspace: string) => fromWorkspace(workspace, '') || '.'

function* outsideOf(folder: Seen, path: string): Generator<string> {
  for (const name of folder.outside ?? []) yield childOf(path, name)
  for (const entry of folder.entries ?? [])
    if (entry.entries) yield* outsideOf(entry, childOf(path, entry.name))
}

/** The project as it is on disk now. */
export class Project {
  readonly #place: Place
  readonly #objects: Objects
  readonly #limits: TreeLimits
  #source?: Saved<{ scope: string; root: Seen }>
  #outside?: Saved<{ scope: string; entries: Seen[] }>
  #pinned?: { digest: string; scope: PinnedScope; root: string; rules: Rules }

  constructor(place: Place, objects: Objects, limits: TreeLimits) {
    this.#place = place
    this.#objects = objects
    this.#limits = limits
  }

  pinned(digest: string) {
    if (this.#pinned?.digest === digest) return this.#pinned
    const scope = this.#objects.record<PinnedScope>(digest)
    const root = resolve(this.#place.workspace, rootFrom(scope.workspace))
    return (this.#pinned = { digest, scope, root, rules: new Rules(root, scope) })
  }

  head(scope: string): Head {
    return { workspace: this.pinned(scope).scope.workspace, root: this.#walk(scope).hash }
  }

  snapshot(scope: string): string {
    const pinned = this.pinned(scope)
    const root = this.#walk(scope, { hasher: this.#store })
    this.#keep(root, pinned.root)
    return this.#objects.put(encodeHead({ workspace: pinned.scope.workspace, root: root.hash }))
  }

  dependencies(digest: string): Dependencies {
    const { scope, root, rules } = this.pinned(digest)
    const paths = [...outsideOf(this.#walk(digest, { listingsOnly: true }), '')]
    const saved = (this.#outside ??= new Saved(join(this.#place.store, 'dependencies.json'), {
      scope: '',
      entries: [],
    }))
    const known = new Map(saved.value.entries.map((entry) => [entry.name, entry]))
    const found: Omit<Dependencies, 'digest'> = { installed: [], generated: [], withheld: [] }
    const entries: Seen[] = []
    const seal = new Seal('fingerprint')
    let files = 0
    for (const path of paths) {
      const installed = /(^|\/)node_modules$/.test(path) || isEnvironment(`${root}/${path}`)
      const scan = new Scan({
        root,
        roleIn: (folder) => (entry) => {
          const inner = childOf(folder, entry.name)
          const left = installed ? isInstalledCache(inner) : rules.isCache(inner, entry.name)
          return left || rules.isBarred(inner, entry.name) ? 'nothing' : 'source'
        },
        relist: saved.value.scope !== digest,
        maxFiles: installed ? Infinity : this.#limits.ignoredFolderFiles,
        maxBytes: installed ? Infinity : this.#limits.ignoredFolderBytes,
      })
      const seen = known.get(path) ?? unseen(path)
      const stats = installed ? statAsIfHere(root, `${root}/${path}`) : statOf(`${root}/${path}`)
      if (!stats || !scan.visit(seen, path, stats)) continue
      const kind = scan.overflowed ? 'withheld' : installed ? 'installed' : 'generated'
      found[kind].push(fromWorkspace(scope.workspace, path))
      if (scan.overflowed || !seal.visit(seen, `${root}/${path}`)) continue
      this.#keepListings(seen)
      entries.push(seen)
      files += scan.files
    }
    Object.assign(saved.value, { scope: digest, entries: entries.sort(byName) })
    saved.update(seal.filesRead, files, () => ({ scope: digest, entries: entries.map(pack) }))
    const listing = this.#objects.put(encodeListing('fingerprint', entries))
    return { digest: this.#objects.put(encodeHead({ workspace: scope.workspace, root: listing })), ...found }
  }

  #walk(digest: string, { listingsOnly, hasher }: { listingsOnly?: boolean; hasher?: Hasher } = {}): Seen {
    const { root, rules } = this.pinned(digest)
    const saved = (this.#source ??= new Saved(join(this.#place.store, 'source.json'), {
      scope: '',
      root: unseen(''),
    }))
    const { value } = saved
    const relist = value.scope !== digest
    const scan = new Scan({
      root,
      roleIn: (folder) => rules.in(folder),
      relist,
      listingsOnly,
      maxFiles: LIMITS.files,
      maxBytes: Infinity,
    })
    const stats = statOf(root)
    if (!stats?.isDirectory()) throw new LongLoopError('not-found', `The folder ${root} is gone.`)
    // A scan that throws half way has listed some folders under one scope and some under another.
    value.scope = ''
    scan.visit(value.root, '', stats)
    if (scan.overflowed) throw tooManyFiles(root)
    value.scope = digest
    const seal = new Seal('snapshot', hasher)
    seal.visit(value.root, root)
    saved.update(relist ? scan.files : seal.filesRead, scan.files, () => ({
      ...value,
      root: pack(value.root),
    }))
    return value.root
  }

  /** Stores all that is not stored yet. False if the file has gone since it was hashed. */
  #keep(seen: Seen, path: string): boolean {
    if (seen.size > this.#limits.keptFileBytes || this.#objects.has(seen.hash)) return true
    if (seen.mode === 'folder') {
      const gone = unpack(seen).filter((entry) => !this.#keep(entry, `${path}/${entry.name}`))
      if (gone.length > 0) drop(seen, new Set(gone))
      seen.hash = this.#objects.put(listingOf('snapshot', seen))
      return true
    }
    const stored = this.#store(path, seen.mode, seen.size)
    if (stored && stored.hash !== seen.hash) Object.assign(seen, stored, { ctime: 0 })
    return stored !== undefined
  }

  /** Hashes and keeps a file in one read. */
  readonly #store: Hasher = (path, mode, size) => {
    if (size > this.#limits.keptFileBytes) return hashFile(path, mode)
    const content = readContent(path, mode)
    return content && { hash: this.#objects.put(content), size: content.length }
  }

  #keepListings(seen: Seen): void {
    if (seen.mode !== 'folder' || this.#objects.has(seen.hash)) return
    for (const entry of seen.entries ?? []) this.#keepListings(entry)
    this.#objects.put(listingOf('fingerprint', seen))
  }
}
