import { join } from 'node:path'
import { isWithin } from 'longloop/paths'
import { LongLoopError } from 'longloop/util'
import { statOf } from '../tree/disk.ts'
import { Objects } from '../tree/objects.ts'
import { systemProgram } from '../tree/paths.ts'
import type { Tree } from '../tree/types.ts'
import type { HostSandbox } from '../verifier.ts'
import { type Bubblewrap, bubblewrapArgv, canOverlay, type Mount, probeBubblewrap } from './bubblewrap.ts'
import type { RoomConfig } from './config.ts'
import { Contents } from './contents.ts'
import { inherit, relocateVariables, roomVariables } from './environment.ts'
import { cacheFolders } from './home.ts'
import { type Enclose, insideOf } from './inside.ts'
import { isolationOf } from './isolation.ts'
import { type Layout, mountsFor } from './mounts.ts'
import { Pace } from './pace.ts'
import { type Kind, nameToExpose, type Plan, planVisit } from './plan.ts'
import { realPath, Relocation } from './relocate.ts'
import { type Slot, Slots } from './slot.ts'
import type { Inside, Room, Visit } from './types.ts'

function noRoom(found: Bubblewrap | undefined): LongLoopError {
  const why =
    found?.usable === false ? `${found.why}. ${found.fix}` : 'the config asks for the portable room.'
  return new LongLoopError('host', `Checks cannot run: there is no DSH sandbox to run them in, and ${why}`)
}

export function openRoom(tree: Tree, config: RoomConfig): Room {
  const { place } = tree
  const objects = new Objects(place.store)
  const slots = new Slots(place.store)
  const program = systemProgram('bwrap', place.workspace) ?? 'bwrap'
  const overlays = new Map<string, Promise<boolean>>()
  let probe: Promise<Bubblewrap> | undefined

  async function kindFor(sandbox: HostSandbox | undefined): Promise<Kind | undefined> {
    const found =
      config.isolation === 'portable' ? undefined : await (probe ??= probeBubblewrap(place.workspace))
    if (found?.usable) return found.overlay && config.isolation === 'auto' ? 'overlay' : 'no-overlay'
    return sandbox && 'portable'
  }

  async function overlayable(folders: string[]): Promise<string[]> {
    for (const folder of folders) if (!overlays.has(folder)) overlays.set(folder, canOverlay(program, folder))
    const able = await Promise.all(folders.flatMap((folder) => overlays.get(folder) ?? []))
    return folders.filter((_, index) => able[index])
  }

  async function inBubblewrap(kind: Kind, layout: Omit<Layout, 'caches' | 'overlaid'>): Promise<Enclose> {
    const { plan, slot, env, network } = layout
    const caches = [...new Set(cacheFolders(env).flatMap((folder) => realPath(folder) ?? []))]
    const apart = (folder: string) =>
      !isWithin(plan.root, folder) && !caches.some((other) => other !== folder && isWithin(other, folder))
    const overlaid = kind === 'overlay' ? await overlayable(caches.filter(apart)) : []
    return (argv, cwd, judge) => {
      const pinned = judge.slice(0, config.readOnlyFiles).flatMap((path): Mount | [] => {
        const from = join(slot.copy, path)
        const isPlain = realPath(from) === from && statOf(from)?.isFile()
        return isPlain ? { kind: 'read-only', from, at: join(plan.root, path) } : []
      })
      const mounts = [...mountsFor({ ...layout, caches, overlaid }), ...pinned]
      return [...bubblewrapArgv(program, mounts, network, join(plan.root, cwd)), ...argv]
    }
  }

  async function enter(visit: Visit, kind: Kind, plan: Plan, slot: Slot): Promise<Inside> {
    const { sandbox, signal, network = false } = visit
    const seenAt = kind === 'portable' ? slot.copy : plan.root
    const relocation = new Relocation(plan.root, seenAt)
    const contents = new Contents(objects, plan, relocation, slot.listings)
    await slot.mirror.sync(contents, contents.top, new Pace(signal))
    slot.listings = contents.listings

    const { passed, withheld } = inherit(visit.env ?? [], sandbox?.projectVariables ?? [], network)
    const env = {
      ...roomVariables(slot.home, kind === 'portable' ? slot.temp : '/tmp', seenAt),
      GOCACHE: join(slot.buildCache, 'go'),
      ...relocateVariables(passed, relocation),
    }
    return insideOf({
      plan,
      slot,
      seenAt,
      signal,
      env,
      isolation: await isolationOf(place, kind, visit),
      outputBytes: config.outputBytes,
      withheld: {
        paths: [...new Set([...plan.withheld, ...contents.dropped].map((path) => nameToExpose(plan, path)))],
        variables: withheld.filter((name) => !(name in env) && name !== 'PWD'),
      },
      enclose:
        kind === 'portable' && sandbox
          ? (argv) => sandbox.confine(argv, slot.folder)
          : await inBubblewrap(kind, { place, plan, slot, env, network }),
    })
  }

  return {
    async isolation(options = {}) {
      const kind = await kindFor(options.sandbox)
      return kind && isolationOf(place, kind, options)
    },
    async visit(visit, work) {
      visit.signal?.throwIfAborted()
      const kind = await kindFor(visit.sandbox)
      if (!kind) throw noRoom(await probe)
      const plan = await planVisit(tree, objects, visit, kind)
      return slots.lend(plan.root, async (slot) => work(await enter(visit, kind, plan, slot)))
    },
  }
}
