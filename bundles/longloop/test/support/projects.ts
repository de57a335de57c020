import { setTimeout as sleep } from 'node:timers/promises'
import { brokenSum, createWorld, finish, fixSum, rounds, until } from '@longloop/fixtures'

/** A check that takes no time, for tests of everything but the gate. `touch fixed` turns it green. */
export const FIXED = ['--check', 'test -f fixed', '--yes']
export const README = { 'README.md': 'A project.\n' }

/** A broken project, and an agent that fixes it in one round. */
export const easyWorld = (options = {}) =>
  createWorld({ files: brokenSum, agent: rounds([fixSum, finish()]), ...options })

/** Waits until whatever keeps rewriting a file has ended. */
export const untilStill = (world, path) =>
  until(async () => {
    const before = world.read(path)
    await sleep(500)
    return before === world.read(path)
  })
