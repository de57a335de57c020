import { mkdirSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Files, makeScratch, removeScratch, writeFiles } from '@longloop/fixtures'
import { afterAll } from 'vitest'
import { instrument } from '../../src/census/index.ts'
import { openRoom, RoomConfig } from '../../src/room/index.ts'
import { openTree } from '../../src/tree/index.ts'
import { sandbox } from '../support/rooms.ts'
import { installedRunners } from './projects.ts'

// One workspace for a whole test file, so that its room and the room's build caches are made once.
const folder = makeScratch()
const workspace = writeFiles(join(folder, 'mon projet é'), {})
for (const [path, { link }] of Object.entries(installedRunners)) {
  mkdirSync(dirname(join(workspace, path)), { recursive: true })
  symlinkSync(link, join(workspace, path))
}
const home = join(folder, 'dsh home')
async function openStore(name: string) {
  const tree = openTree({ workspace, home, store: join(home, name) }, { inThread: true })
  const scope = await tree.pin()
  return { tree, scope, empty: await tree.snapshot(scope), visits: 0 }
}
// Go compiles its standard library on the first visit. Kept apart, that cache is not copied into every other room.
const stores = { go: await openStore('go store'), other: await openStore('store') }
afterAll(() => removeScratch(folder))

interface Options {
  report?: string
  isolation?: RoomConfig['isolation']
  keepGoing?: boolean
  /** Runs without the census's instruments. */
  bare?: boolean
}

async function run(files: Files, command: string, { report, keepGoing, isolation, bare }: Options) {
  const store = command.startsWith('go ') ? stores.go : stores.other
  const { tree, scope, empty } = store
  const snapshot = await tree.compose(empty, Object.entries(files))
  return openRoom(tree, RoomConfig.parse({ isolation })).visit(
    { scope, snapshot, sandbox, trusted: store.visits++ === 0 },
    async (inside) => {
      const { env, onOutput, read } = await instrument(inside, { report, keepGoing })
      const result = await inside.run({ command, timeoutMs: 240_000, ...(!bare && { env, onOutput }) })
      return { ...result, census: await read() }
    },
  )
}

const results = new Map<string, ReturnType<typeof run>>()

/** How `command` ends in a room that holds `files`, and what the census sees. Many tests start from the same run. */
export function runCheck(files: Files, command: string, { isolation = 'auto', ...options }: Options = {}) {
  const key = JSON.stringify([files, command.trim(), isolation, options])
  const result = results.get(key) ?? run(files, command, { isolation, ...options })
  results.set(key, result)
  return result
}
