import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { delimiter, isAbsolute, join, relative, sep } from 'node:path'
import { isWithin } from 'longloop/paths'
import { realPath, statOf } from '../tree/disk.ts'
import type { Place } from '../tree/types.ts'
import type { Mount } from './bubblewrap.ts'
import { loginFolders, toolchainFolders } from './home.ts'
import type { Plan } from './plan.ts'
import type { Slot } from './slot.ts'

/** Tools keep compiled source in these, and no fingerprint covers them. */
const INSTALLED_CACHES = ['.cache', '.vite', '.vite-temp', '.vitest', '.tmp']

export interface Layout {
  place: Place
  plan: Plan
  slot: Slot
  env: Record<string, string>
  network: boolean
  /** Toolchain caches, and those of them that can be overlaid. */
  caches: string[]
  overlaid: string[]
}

export const realPaths = (paths: string[]) => [...new Set(paths.flatMap((path) => realPath(path) ?? []))]

/** Toolchains under a blanked folder come back whole: `/tmp/node/bin` needs `/tmp/node/lib` too. */
function toolchainsUnder(blanks: string[], { plan, env, caches }: Layout): string[] {
  const { HOME: _home, USERPROFILE: _profile, GIT_CEILING_DIRECTORIES: _ceiling, ...inherited } = env
  const named = Object.values(inherited).flatMap((value) => value.split(delimiter))
  const interpreters = plan.installed.map((path) => join(plan.root, path, 'bin/python'))
  const used = [...named, process.execPath, ...interpreters, ...toolchainFolders(), ...caches].filter(
    isAbsolute,
  )
  return [...used.filter(existsSync), ...realPaths(used)]
    .filter((path) => !isWithin(plan.root, path))
    .flatMap((path) => {
      const blank = blanks.findLast((folder) => isWithin(folder, path))
      if (blank === undefined || blank === path) return []
      // A user's folder in /run also holds the sockets of their session.
      const depth = isWithin('/run/user', path) ? 3 : 1
      return join(blank, ...relative(blank, path).split(sep).slice(0, depth))
    })
}

/** Puts the copy at the project's own path, so that nothing which names that path can reach the live tree. */
export function mountsFor(layout: Layout): Mount[] {
  const { place, plan, slot, network, overlaid } = layout
  // A read-only mount does not stop a connection, and /run holds the sockets of Docker, systemd and the like.
  const blanks = realPaths([
    '/tmp',
    '/var/tmp',
    ...(network ? [] : ['/run']),
    ...loginFolders(),
    place.home,
    place.store,
  ])
    .filter((folder) => !isWithin(plan.root, folder) && folder !== homedir() && statOf(folder)?.isDirectory())
    .sort((a, b) => a.length - b.length)
  const toolchains = new Set(toolchainsUnder(blanks, layout).filter((path) => !blanks.includes(path)))
  const mounts: Mount[] = [
    ...blanks.map((at): Mount => ({ kind: 'blank', at })),
    ...[...toolchains]
      .filter((at) => !isWithin(at, slot.folder) || !isWithin(place.home, at))
      .map((at): Mount => ({ kind: 'read-only', at })),
    ...overlaid.map((at): Mount => ({ kind: 'overlay', at })),
    { kind: 'writable', from: slot.copy, at: plan.root },
    { kind: 'writable', at: slot.own },
  ]
  for (const [path, borrowed] of plan.borrowed) {
    const at = join(plan.root, path)
    const from = realPath(at)
    const target = join(slot.copy, path)
    // A link in the snapshot would carry the mount somewhere else.
    if (borrowed !== 'mounted' || !from || realPath(target) !== target) continue
    const isInstalled = plan.installed.includes(path) && statOf(from)?.isDirectory()
    mounts.push({ kind: isInstalled ? 'overlay' : 'read-only', from, at })
    for (const cache of isInstalled ? INSTALLED_CACHES : [])
      if (statOf(join(from, cache))?.isDirectory()) mounts.push({ kind: 'blank', at: join(at, cache) })
  }
  return mounts
}
