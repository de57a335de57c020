import { until } from '@longloop/fixtures'
import { lastMove } from './journal.ts'
import { json, statusOf } from './terminal.ts'
import { startOnWeb } from './web.ts'

/** Gives a way to take a Run from its start to its stop, and get its summary. On the web they share one host. */
export const SURFACES = {
  terminal:
    async (world) =>
    (args, cwd = world.workspace) =>
      json(world, ['run', ...args], { cwd }),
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
