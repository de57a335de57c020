import { constants, globSync, utimesSync } from 'node:fs'
import { copyFile, mkdir, readdir, readlink, rename, symlink } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { realPath, statOf } from '../tree/disk.ts'
import { discard } from './pace.ts'
import type { Plan } from './plan.ts'
import type { Slot } from './slot.ts'

/** Cargo's work in progress. Finished programs lie beside these, and must not appear unless a check builds them. */
const CARGO_PARTS = '{*,*/*}/{deps,build,.fingerprint}'
/** Older than every source and generated file, so that Cargo builds the project's own crates again. */
const BEFORE_ANY_SOURCE = new Date('1999-01-01')

async function copyBack(from: string, to: string, signal: AbortSignal | undefined): Promise<void> {
  await mkdir(to, { recursive: true })
  for (const entry of await readdir(from, { withFileTypes: true })) {
    signal?.throwIfAborted()
    const [source, target] = [join(from, entry.name), join(to, entry.name)]
    if (entry.isDirectory()) await copyBack(source, target, signal)
    else if (entry.isSymbolicLink()) await symlink(await readlink(source), target)
    else if (entry.isFile()) {
      await copyFile(source, target, constants.COPYFILE_FICLONE)
      utimesSync(target, BEFORE_ANY_SOURCE, BEFORE_ANY_SOURCE)
    }
  }
}

/**
 * Compiled dependencies, which would take minutes to build for every check. They are kept only from a visit that
 * ran none of the worker's code: a cache that any check could add to would carry a cheat past the removal of its source.
 */
export class Builds {
  readonly #slot: Slot
  readonly #plan: Plan
  #restored: Promise<void> | undefined

  constructor(slot: Slot, plan: Plan) {
    this.#slot = slot
    this.#plan = plan
  }

  #caches() {
    const { copy, goCache, builds } = this.#slot
    const projects = [...new Set([copy, join(copy, this.#plan.workspace)])]
    const cargo = projects
      .filter((folder) => realPath(folder) === folder && statOf(join(folder, 'Cargo.toml')))
      .map((folder, index) => ({
        used: join(folder, 'target'),
        kept: join(builds, `cargo-${index}`),
        parts: CARGO_PARTS,
      }))
    return [{ used: goCache, kept: join(builds, 'go'), parts: '??' }, ...cargo]
  }

  /** Does nothing after the first time. */
  restore(signal: AbortSignal | undefined): Promise<void> {
    return (this.#restored ??= this.#restore(signal))
  }

  async #restore(signal: AbortSignal | undefined): Promise<void> {
    for (const { used, kept } of this.#caches())
      if (statOf(kept) && !statOf(used)) await copyBack(kept, used, signal)
  }

  async keep(): Promise<void> {
    if (!this.#restored) return
    for (const { used, kept, parts } of this.#caches()) {
      const draft = `${kept}.new`
      await discard(draft)
      for (const part of globSync(parts, { cwd: used }).sort((a, b) => a.length - b.length)) {
        const from = join(used, part)
        if (realPath(from) !== from) continue
        await mkdir(dirname(join(draft, part)), { recursive: true })
        await rename(from, join(draft, part))
      }
      if (!statOf(draft)) continue
      // Half a cache would be worse than none, so the old one is moved away whole.
      await discard(`${kept}.old`)
      if (statOf(kept)) await rename(kept, `${kept}.old`)
      await rename(draft, kept)
      await discard(`${kept}.old`)
    }
  }
}
