import { mkdtemp } from 'node:fs/promises'
import { join } from 'node:path'
import { LongLoopError } from 'longloop/util'
import { Objects } from '../tree/objects.ts'
import type { Tree } from '../tree/types.ts'
import type { HostSandbox } from '../verifier.ts'
import { type Bubblewrap, probeBubblewrap } from './bubblewrap.ts'
import { Builds } from './builds.ts'
import type { RoomConfig } from './config.ts'
import { Contents } from './contents.ts'
import { Enclosure } from './enclosure.ts'
import { inherit, relocateVariables, roomVariables } from './environment.ts'
import { insideOf, type Setting } from './inside.ts'
import { isolationOf } from './isolation.ts'
import { discard, Pace } from './pace.ts'
import { type Kind, nameToExpose, planVisit } from './plan.ts'
import { pythonVariables } from './python.ts'
import { Relocation } from './relocate.ts'
import { Slots } from './slot.ts'
import type { Inside, Room, Visit } from './types.ts'

type Stay = Pick<Setting, 'plan' | 'slot' | 'builds'>

/** The portable room's is not in its own folder: a socket's whole path must fit in about 100 bytes. */
async function withTemp<Result>(
  { plan, slot }: Stay,
  work: (temp: string) => Promise<Result>,
): Promise<Result> {
  if (plan.kind !== 'portable') return work('/tmp')
  const temp = await mkdtemp(join(process.platform === 'win32' ? slot.own : '/tmp', 'longloop-'))
  return work(temp).finally(() => discard(temp))
}

function noRoom(found: Bubblewrap | undefined): LongLoopError {
  const why =
    found?.usable === false ? `${found.why}. ${found.fix}` : 'the config asks for the portable room.'
  return new LongLoopError('host', `Checks cannot run: there is no DSH sandbox to run them in, and ${why}`)
}

export function openRoom(tree: Tree, config: RoomConfig): Room {
  const { place } = tree
  const objects = new Objects(place.store)
  const slots = new Slots(place.store)
  const enclosure = new Enclosure(place, config.readOnlyFiles)
  let probe: Promise<Bubblewrap> | undefined

  async function kindFor(sandbox: HostSandbox | undefined): Promise<Kind | undefined> {
    const found =
      config.isolation === 'portable' ? undefined : await (probe ??= probeBubblewrap(place.workspace))
    if (found?.usable) return found.overlay && config.isolation === 'auto' ? 'overlay' : 'no-overlay'
    return sandbox && 'portable'
  }

  async function enter(visit: Visit, { plan, slot, builds }: Stay, temp: string): Promise<Inside> {
    const { kind } = plan
    const { sandbox, signal, network = false } = visit
    const seenAt = kind === 'portable' ? slot.copy : plan.root
    const relocation = new Relocation(plan.root, seenAt)
    const contents = new Contents(objects, plan, relocation, slot.listings)
    await slot.mirror.sync(contents, contents.top, new Pace(signal))

    const { passed, withheld } = inherit(visit.env ?? [], sandbox?.projectVariables ?? [], network)
    const inherited = relocateVariables(passed, relocation)
    const env = {
      ...roomVariables(slot, temp, seenAt),
      ...inherited,
      ...pythonVariables(plan, inherited, relocation),
    }
    return insideOf({
      plan,
      slot,
      builds,
      relocation,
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
          : await enclosure.around({ plan, slot, env, network }),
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
      const dependencies = visit.dependencies ?? (await tree.dependencies(visit.scope))
      const copies = kind === 'overlay' && !(await enclosure.canOverlayAll(dependencies.installed))
      const plan = await planVisit(tree, { ...visit, dependencies }, copies ? 'no-overlay' : kind)
      return slots.lend(plan.root, async (slot) => {
        const stay = { plan, slot, builds: new Builds(slot, plan) }
        const result = await withTemp(stay, async (temp) => work(await enter(visit, stay, temp)))
        if (visit.trusted) await stay.builds.keep()
        return result
      })
    },
    clear: () => slots.clear(),
  }
}
