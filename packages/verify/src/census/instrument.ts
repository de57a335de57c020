import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises'
import { delimiter, dirname, join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { shellWord } from '../shell/index.ts'
import type { Census } from './census.ts'
import { preloadSource, type ProbeConfig, wrapperSource } from './probe/node.ts'
import { siteSource } from './probe/python.ts'
import { issueKeys, readSealedReports } from './probe/seals.ts'
import { writeScript, writeShims } from './probe/shims.ts'
import { addReport } from './reports/index.ts'
import type { CensusRoom } from './room.ts'
import { RUNNERS } from './runners/index.ts'
import type { Watch, WriteWrapper } from './runners/runner.ts'
import { Tally } from './tally.ts'

/** For one run of a check: give `env` and `onOutput` to the room, and `read` once the check has ended. */
export interface Instrument {
  env: Record<string, string>
  onOutput: (text: string, stream: 'stdout' | 'stderr') => void
  /** Never throws on a bad report: see `Census.gaps`. */
  read: () => Promise<Census>
}

/** A task runner that replays a cached result starts no test runner. */
const NO_REPLAY = { TURBO_FORCE: 'true', NX_SKIP_NX_CACHE: 'true' }
const MAX_LINE = 4096

interface Options extends Pick<ProbeConfig, 'keepGoing'> {
  /** The criterion's report file. */
  report?: string
}

/** Prepares a room so that any runner a check starts reports from its own process. */
export async function instrument(room: CensusRoom, { report, keepGoing }: Options = {}): Promise<Instrument> {
  const folder = await mkdtemp(join(room.scratch, 'census-'))
  const keys = await issueKeys(folder)
  const { env, watches } = await install(room, { folder, keepGoing })
  if (report) await room.remove(report)

  const unfinished = { stdout: '', stderr: '' }
  const onOutput: Instrument['onOutput'] = (text, stream) => {
    const lines = (unfinished[stream] + text).split('\n')
    unfinished[stream] = lines.pop()?.slice(0, MAX_LINE) ?? ''
    for (const line of lines) {
      const plain = stripVTControlCharacters(line.slice(0, MAX_LINE)).trimEnd()
      for (const watch of watches) watch.onLine?.(plain)
    }
  }

  async function read(): Promise<Census> {
    const tally = new Tally(room)
    await readSealedReports(folder, keys, tally)
    for (const watch of watches) await watch.collect?.(tally)
    // The room clears its scratch folder anyway, whatever a check did to the permissions in here.
    await rm(folder, { recursive: true, force: true }).catch(() => {})
    return report ? addReport(tally.census(), room, report) : tally.census()
  }

  return { env: { ...NO_REPLAY, ...env }, onOutput, read }
}

async function install(
  room: CensusRoom,
  { folder, keepGoing }: Omit<ProbeConfig, 'added'>,
): Promise<{ env: Record<string, string>; watches: Watch[] }> {
  const [bin, site] = [join(folder, 'bin'), join(folder, 'site')]
  // Anywhere else, it would count against the project's test coverage.
  const preload = join(folder, 'node_modules', 'preload.cjs')
  await Promise.all([bin, site, dirname(preload)].map((path) => mkdir(path)))

  const wrappers = new Map<string, string>()
  const writeWrapper: WriteWrapper = async (name, main, when) => {
    const path = join(bin, name)
    wrappers.set(`${path}.cjs`, main)
    // Where DSH is a single executable, that is no Node to run scripts with, and the machine may have none.
    const node = shellWord('pkg' in process ? 'node' : process.execPath)
    const watched = `command -v ${node} >/dev/null && exec ${node} ${shellWord(`${path}.cjs`)} "$@"`
    await writeScript(path, `case "$1" in ${when}) ${watched} ;; esac\nexec "$@"`)
    return path
  }
  // Shims and wrappers are shell scripts.
  const posix = process.platform !== 'win32'
  const watches = posix
    ? await Promise.all(RUNNERS.flatMap((runner) => runner.watch?.(room, { writeWrapper, keepGoing }) ?? []))
    : []

  const added: ProbeConfig['added'] = {
    PATH: [bin, delimiter],
    PYTHONPATH: [site, delimiter],
    NODE_OPTIONS: [`--require=${JSON.stringify(preload)}`, ' '],
  }
  for (const [name, text] of watches.flatMap((watch) => Object.entries(watch.env ?? {})))
    added[name] = [text, ' ']

  const config = { folder, added, keepGoing }
  await Promise.all([
    writeFile(
      preload,
      preloadSource(
        config,
        RUNNERS.flatMap((runner) => runner.inNode ?? []),
      ),
    ),
    writeFile(
      join(site, 'sitecustomize.py'),
      siteSource(
        config,
        RUNNERS.flatMap((runner) => runner.inPython ?? []),
      ),
    ),
    ...[...wrappers].map(([path, main]) => writeFile(path, wrapperSource(config, main))),
    posix && writeShims(bin, added, room.env.PATH ?? ''),
  ])
  const env = Object.entries(added).map(
    ([name, [text, separator]]) => [name, room.env[name] ? text + separator + room.env[name] : text] as const,
  )
  return { env: Object.fromEntries(env), watches }
}
