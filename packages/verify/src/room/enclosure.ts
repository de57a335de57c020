import { join } from 'node:path'
import { isWithin } from 'longloop/paths'
import { realPath, statOf } from '../tree/disk.ts'
import { systemProgram } from '../tree/paths.ts'
import type { Place } from '../tree/types.ts'
import { bubblewrapArgv, canOverlay, type Mount } from './bubblewrap.ts'
import { cacheFolders } from './home.ts'
import type { Enclose } from './inside.ts'
import { type Layout, mountsFor, realPaths } from './mounts.ts'

/** Puts one workspace's commands in bubblewrap. */
export class Enclosure {
  readonly #place: Place
  readonly #readOnlyFiles: number
  readonly #program: string
  readonly #overlays = new Map<string, boolean>()

  constructor(place: Place, readOnlyFiles: number) {
    this.#place = place
    this.#readOnlyFiles = readOnlyFiles
    this.#program = systemProgram('bwrap', place.workspace) ?? 'bwrap'
  }

  async #overlayable(folders: string[]): Promise<string[]> {
    for (const folder of folders)
      if (!this.#overlays.has(folder)) this.#overlays.set(folder, await canOverlay(this.#program, folder))
    return folders.filter((folder) => this.#overlays.get(folder))
  }

  /** `paths` are from the workspace. */
  async canOverlayAll(paths: string[]): Promise<boolean> {
    const folders = realPaths(paths.map((path) => join(this.#place.workspace, path)))
    return (await this.#overlayable(folders)).length === folders.length
  }

  async around(layout: Pick<Layout, 'plan' | 'slot' | 'env' | 'network'>): Promise<Enclose> {
    const { plan, slot, env, network } = layout
    const caches = realPaths(cacheFolders(env)).filter((folder) => !isWithin(plan.root, folder))
    const outermost = caches.filter(
      (folder) => !caches.some((other) => other !== folder && isWithin(other, folder)),
    )
    const overlaid = plan.kind === 'overlay' ? await this.#overlayable(outermost) : []
    return (argv, cwd, judge) => {
      const pinned = judge.slice(0, this.#readOnlyFiles).flatMap((path): Mount | [] => {
        const from = join(slot.copy, path)
        const isPlain = realPath(from) === from && statOf(from)?.isFile()
        return isPlain ? { kind: 'read-only', from, at: join(plan.root, path) } : []
      })
      const mounts = [...mountsFor({ ...layout, place: this.#place, caches, overlaid }), ...pinned]
      return [...bubblewrapArgv(this.#program, mounts, network, join(plan.root, cwd)), ...argv]
    }
  }
}
