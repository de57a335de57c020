import { randomUUID } from 'node:crypto'
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { failureOf, hasErrno, LongLoopError } from '../util/errors.ts'
import { PRESET_ID, STAND_IN } from './preset-registry.ts'

export const TERMINAL_PROFILE = 'longloop'

const BUNDLE = 'dsh-longloop'
const TERMINAL_BUNDLE = 'dsh-longloop-terminal'

/** No module reloading, as in DSH's own headless profile, and the rows that a preset would bring. */
const TERMINAL_PATCH = [
  { id: 'hmr', disabled: true },
  {
    insert: ['tool', 'prompt', 'terminal'].map((row) => ({
      id: `longloop-${row}`,
      name: `${BUNDLE}/${row}`,
    })),
  },
]

function manifestOf(profile: string): { dsh?: { profile?: { bundles?: string[] } } } {
  const path = join(profile, 'package.json')
  try {
    return JSON.parse(readFileSync(path, 'utf8'))
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR')) return {}
    throw new LongLoopError('host', `Cannot read the profile ${path}: ${failureOf(error).message}`)
  }
}

function writeJson(path: string, value: unknown): void {
  const text = `${JSON.stringify(value, undefined, 2)}\n`
  if (existsSync(path) && readFileSync(path, 'utf8') === text) return
  mkdirSync(dirname(path), { recursive: true })
  writeFileAtomic.sync(path, text)
}

/** Swaps the link in one step where the platform can, since another `longloop` may be booting through it. */
function link(path: string, target: string): void {
  if (existsSync(path) && realpathSync(path) === realpathSync(target)) return
  const fresh = `${path}.${randomUUID()}`
  symlinkSync(target, fresh, 'junction')
  try {
    renameSync(fresh, path)
  } catch {
    rmSync(path, { recursive: true, force: true })
    renameSync(fresh, path)
  }
}

/**
 * Makes the terminal's profile from the bundle installed at `installed`, with no package manager, and returns its
 * folder. Our rows come as bundles, under the user's own patches. Bundles that the user added to it are kept.
 */
export function setUpTerminalProfile(home: string, installed: string): string {
  const folder = join(home, 'profiles', TERMINAL_PROFILE)
  const modules = join(folder, 'node_modules')
  writeJson(join(modules, TERMINAL_BUNDLE, 'patch.json'), TERMINAL_PATCH)
  writeJson(join(modules, TERMINAL_BUNDLE, 'package.json'), {
    name: TERMINAL_BUNDLE,
    dsh: { bundle: { patch: './patch.json' } },
  })
  link(join(modules, BUNDLE), installed)

  const manifest = manifestOf(folder)
  const bundles = new Set([
    '@deepseek-ai/dsh-base',
    BUNDLE,
    TERMINAL_BUNDLE,
    ...(manifest.dsh?.profile?.bundles ?? []),
  ])
  const profile = { ...manifest.dsh?.profile, bundles: [...bundles] }
  writeJson(join(folder, 'package.json'), { private: true, ...manifest, dsh: { ...manifest.dsh, profile } })
  return folder
}

/** Whether a patch of the user's names this row on the terminal's profile. Only a host can say to what effect. */
export const isRowPatched = (home: string, row: string) =>
  [home, join(home, 'profiles', TERMINAL_PROFILE)]
    .map((folder) => join(folder, 'cordis.patch.yml'))
    .some((path) => existsSync(path) && readFileSync(path, 'utf8').includes(row))

/** The user's own profiles that have the bundle. */
export function profilesWithBundle(home: string): string[] {
  const folder = join(home, 'profiles')
  return (existsSync(folder) ? readdirSync(folder) : []).filter(
    (name) =>
      name !== TERMINAL_PROFILE && manifestOf(join(folder, name)).dsh?.profile?.bundles?.includes(BUNDLE),
  )
}

/** What a host has written for the preset, in either of the ways that hosts keep presets, and the rows that it lacks. */
export function installedPreset(home: string): { path: string; missingRows: string[] } | undefined {
  const path = join(home, '.agent-presets', PRESET_ID, 'agent.cordis.yml')
  if (existsSync(path)) {
    const text = readFileSync(path, 'utf8')
    return {
      path,
      missingRows: ['tool', 'command', 'prompt'].filter((row) => !text.includes(`${BUNDLE}/${row}`)),
    }
  }
  const standIn = profilesWithBundle(home)
    .map((profile) => join(home, 'profiles', profile, STAND_IN.name))
    .find((file) => existsSync(file))
  return standIn ? { path: standIn, missingRows: [] } : undefined
}
