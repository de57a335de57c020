import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { available, type Files, makeScratch, removeScratch, writeFiles } from '@longloop/fixtures'
import { onTestFinished } from 'vitest'
import { openRoom, probeBubblewrap, RoomConfig, type RunRequest, type Visit } from '../../src/room/index.ts'
import { openTree } from '../../src/tree/index.ts'
import type { HostSandbox } from '../../src/verifier.ts'

const bubblewrap = await probeBubblewrap()

export const has = (program: string, ...args: string[]) =>
  available(program, spawnSync(program, args.length > 0 ? args : ['--version']).status === 0)

export const KINDS: RoomConfig['isolation'][] = available('bubblewrap', bubblewrap.usable)
  ? ['auto', 'no-overlay', 'portable']
  : ['portable']

/** The main two: the best room that this machine has, and the one that every machine has. */
export const MAIN_KINDS = KINDS.filter((kind) => kind !== 'no-overlay')

/** Confines as DSH does on Linux. Elsewhere it stands for a session with full access. */
export const sandbox: HostSandbox = {
  projectVariables: [],
  confine: (argv, writable) =>
    bubblewrap.usable
      ? [
          ...'bwrap --ro-bind / / --dev /dev --proc /proc --die-with-parent --tmpfs /tmp'.split(' '),
          '--bind',
          writable,
          writable,
          '--',
          ...argv,
        ]
      : argv,
}

export const isConfined = bubblewrap.usable

interface Options {
  /** The workspace's path in the project. */
  inner?: string
  folder?: string
  config?: Partial<RoomConfig>
}

export function project(isolation: RoomConfig['isolation'], files: Files, options: Options = {}) {
  const { inner = '.', folder = makeScratch(), config } = options
  const root = writeFiles(join(folder, 'mon projet é'), files)
  const home = writeFiles(join(folder, 'dsh home'), { 'journal.txt': 'private' })
  const workspace = join(root, inner)
  const tree = openTree({ workspace, home, store: join(home, 'store') }, { inThread: true })
  const room = openRoom(tree, RoomConfig.parse({ isolation, ...config }))
  onTestFinished(async () => {
    await tree.close()
    await removeScratch(folder)
  })
  let pinned: Promise<string> | undefined

  /** The project as it is now, to be visited later. */
  async function snapshot(): Promise<Visit> {
    const scope = await (pinned ??= tree.pin())
    return { scope, snapshot: await tree.snapshot(scope), sandbox }
  }

  async function run(
    command: RunRequest['command'],
    visit: Partial<Visit> = {},
    request: Partial<RunRequest> = {},
  ) {
    return room.visit({ ...(await snapshot()), ...visit }, (inside) =>
      inside.run({ command, timeoutMs: 240_000, ...request }),
    )
  }

  /** Runs in the live tree. */
  function sh(line: string): string {
    const { status, stdout, stderr } = spawnSync('sh', ['-ec', line], { cwd: root, encoding: 'utf8' })
    if (status !== 0) throw new Error(`${line}\n${stdout}${stderr}`)
    return stdout
  }

  return { folder, root, home, tree, room, snapshot, run, sh, write: (more: Files) => writeFiles(root, more) }
}
