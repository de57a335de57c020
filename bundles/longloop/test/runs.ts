import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '@longloop/fixtures'

/** A check that takes no time, for tests of everything but the gate. `touch fixed` turns it green. */
export const FIXED = ['--check', 'test -f fixed', '--yes']
export const README = { 'README.md': 'A project.\n' }

const typed = (args) => args.map((arg) => (/^[\w-]+$/.test(arg) ? arg : JSON.stringify(arg))).join(' ')

/** The events of the workspace's newest Run, read straight from the DSH home. */
export function journalOf(world, workspace = world.workspace) {
  const journals = globSync('longloop/workspaces/*/runs/*/journal.jsonl', { cwd: world.home })
    .map((path) =>
      readFileSync(join(world.home, path), 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    )
    .filter(([first]) => first?.event.workspace === workspace)
    .sort((a, b) => b[0].at - a[0].at)
  return journals[0]?.map(({ event }) => event) ?? []
}

export const eventsOf = (world, type, workspace?) =>
  journalOf(world, workspace).filter((event) => event.type === type)

export const lastMove = (world, workspace?) => eventsOf(world, 'moved', workspace).at(-1)

export const untilState = (world, state) => until(() => lastMove(world)?.to === state && lastMove(world))

export const statusOf = async (world, cwd = world.workspace) =>
  JSON.parse((await world.longloop(['status', '--json'], { cwd })).stdout)

export async function startOnWeb(web, workspace, args) {
  const session = await web.session(workspace)
  const result = await session.command(`/run start ${typed(args)}`)
  if (result.kind !== 'success') throw new Error(result.text)
  return session
}

/** Gives a way to take a Run from its start to its stop, and get its summary. On the web they share one host. */
export const SURFACES = {
  terminal:
    async (world) =>
    async (args, cwd = world.workspace) =>
      JSON.parse((await world.longloop(['run', ...args, '--json'], { cwd })).stdout),
  async web(world) {
    const web = await world.web()
    return async (args, cwd = world.workspace) => {
      await startOnWeb(web, cwd, args)
      await until(() => lastMove(world, cwd)?.reason)
      return statusOf(world, cwd)
    }
  },
}
export const surfaces = Object.keys(SURFACES)

/** Waits until whatever keeps rewriting a file has ended. */
export const untilStill = (world, path) =>
  until(async () => {
    const before = world.read(path)
    await sleep(500)
    return before === world.read(path)
  })
