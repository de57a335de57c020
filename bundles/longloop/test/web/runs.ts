import { brokenSum, createWorld, finish, fixSum, rounds, until } from '@longloop/fixtures'
import { expect } from 'vitest'

export const START = '/run start Fix the sum --check "node --test"'

export const statusOf = async (session) => (await session.command('/run status')).text

/** Waits for the Run to stop, and gives its status. */
export const stopped = (session) =>
  until(async () => {
    const status = await statusOf(session)
    return /^\S+ is (done|exhausted|blocked|aborted|paused|suspended)/.test(status) && status
  })

/** A broken project, and an agent that fixes it in one round. */
export const easyWorld = (options = {}) =>
  createWorld({ files: brokenSum, agent: rounds([fixSum, finish()]), ...options })

/** Takes an `easyWorld` through a Run, and gives the session and the Run's id. */
export async function finishRun(world, web) {
  const session = await web.session(world.workspace)
  expect(await session.command(START)).toMatchObject({ kind: 'success' })
  const status = await stopped(session)
  expect(status).toMatch('is done (verified)')
  expect(world.read('sum.js')).toContain('a + b')
  return { session, id: status.split(' ')[0] }
}

/** The rounds that the model was sent, in order. */
export const roundsSent = (requests) => [...new Set(requests.flatMap(({ round }) => round ?? []))]
