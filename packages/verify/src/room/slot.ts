import { mkdirSync, realpathSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { claim } from '../tree/claim.ts'
import type { Listings } from './contents.ts'
import { furnishHome } from './home.ts'
import { Mirror } from './mirror.ts'
import { discard } from './pace.ts'

/** The folders of one room. A visit has it to itself; the copy and the build cache outlast the visit. */
export class Slot {
  /** All that a check may write to. */
  readonly folder: string
  readonly copy: string
  readonly buildCache: string
  /** Holds the next two. */
  readonly own: string
  readonly home: string
  readonly scratch: string
  readonly mirror: Mirror
  listings: Listings = new Map()

  constructor(folder: string, root: string) {
    this.folder = folder
    // Some tools name things after the project's folder.
    this.copy = join(folder, 'copy', basename(root) || 'project')
    this.buildCache = join(folder, 'cache')
    this.own = join(folder, 'own')
    this.home = join(this.own, 'home')
    this.scratch = join(this.own, 'scratch')
    this.mirror = new Mirror(this.copy)
  }

  /** Tools look for config in the folders above a project, so those are cleared as well. */
  async reset(): Promise<void> {
    await keepOnly(this.folder, ['copy', 'cache'])
    await keepOnly(join(this.folder, 'copy'), [basename(this.copy)])
    for (const folder of [this.buildCache, this.scratch]) mkdirSync(folder, { recursive: true })
    furnishHome(this.home)
  }
}

async function keepOnly(folder: string, folders: string[]): Promise<void> {
  mkdirSync(folder, { recursive: true })
  for (const entry of await readdir(folder, { withFileTypes: true }))
    if (!entry.isDirectory() || !folders.includes(entry.name)) await discard(join(folder, entry.name))
}

export class Slots {
  readonly #folder: string
  readonly #known = new Map<string, Slot>()

  constructor(store: string) {
    this.#folder = join(store, 'rooms')
  }

  /** Lends the first that no visit of any process has. */
  async lend<Result>(root: string, work: (slot: Slot) => Promise<Result>): Promise<Result> {
    for (let number = 1; ; number++) {
      const release = claim(join(this.#folder, `${number}.lock`))
      if (!release) continue
      try {
        const key = `${number} ${root}`
        const slot = this.#known.get(key) ?? new Slot(join(realpathSync(this.#folder), String(number)), root)
        this.#known.set(key, slot)
        await slot.reset()
        return await work(slot)
      } finally {
        release()
      }
    }
  }
}
