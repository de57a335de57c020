import { mkdirSync, realpathSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { tryLock } from 'longloop/store/lock'
import type { Listings } from './contents.ts'
import { furnishHome } from './home.ts'
import { Mirror } from './mirror.ts'
import { discard } from './pace.ts'

/** The folders of one room. A visit has it to itself; the copy and the builds outlast the visit. */
export class Slot {
  /** All that a check may write to. */
  readonly folder: string
  readonly copy: string
  /** Beside `folder`, out of a check's reach. */
  readonly builds: string
  /** Holds the next three. */
  readonly own: string
  readonly home: string
  readonly scratch: string
  readonly goCache: string
  readonly mirror: Mirror
  readonly listings: Listings = new Map()

  constructor(folder: string, root: string) {
    this.folder = folder
    // Some tools name things after the project's folder.
    this.copy = join(folder, 'copy', basename(root) || 'project')
    this.builds = `${folder}.builds`
    this.own = join(folder, 'own')
    this.home = join(this.own, 'home')
    this.scratch = join(this.own, 'scratch')
    this.goCache = join(this.own, 'go-build')
    this.mirror = new Mirror(this.copy, `${folder}.kept`, root)
  }

  /** Tools look for config in the folders above a project, so those are cleared as well. */
  async reset(): Promise<void> {
    await keepOnly(this.folder, 'copy')
    await keepOnly(join(this.folder, 'copy'), basename(this.copy))
    mkdirSync(this.scratch, { recursive: true })
    furnishHome(this.home)
  }
}

async function keepOnly(folder: string, name: string): Promise<void> {
  mkdirSync(folder, { recursive: true })
  for (const entry of await readdir(folder, { withFileTypes: true }))
    if (!entry.isDirectory() || entry.name !== name) await discard(join(folder, entry.name))
}

export class Slots {
  readonly #folder: string
  readonly #known = new Map<string, Slot>()

  constructor(store: string) {
    this.#folder = join(store, 'rooms')
  }

  /** Removes every room that is not in use. */
  async clear(): Promise<void> {
    for (const name of await readdir(this.#folder).catch(() => [])) {
      const lock = /^\d+$/.test(name) && tryLock(join(this.#folder, `${name}.lock`), 0)
      if (!lock) continue
      const folder = join(this.#folder, name)
      await Promise.all(['', '.builds', '.kept'].map((end) => discard(folder + end))).finally(() =>
        lock.release(),
      )
    }
    this.#known.clear()
  }

  /** Lends the first that no visit of any process has. */
  async lend<Result>(root: string, work: (slot: Slot) => Promise<Result>): Promise<Result> {
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 })
    for (let number = 1; ; number++) {
      const lock = tryLock(join(this.#folder, `${number}.lock`), 0)
      if (!lock) continue
      try {
        const key = `${number} ${root}`
        const slot = this.#known.get(key) ?? new Slot(join(realpathSync(this.#folder), String(number)), root)
        this.#known.set(key, slot)
        await slot.reset()
        return await work(slot)
      } finally {
        lock.release()
      }
    }
  }
}
