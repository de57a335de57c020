import { until } from '@longloop/fixtures'
import { expect } from 'vitest'

/** The line that starts a Run on `brokenSum`. */
export const START = '/run start Fix the sum --check "node --test"'

const typed = (args) => args.map((arg) => (/^[\w-]+$/.test(arg) ? arg : JSON.stringify(arg))).join(' ')

export async function startOnWeb(web, workspace, args) {
  const session = await web.session(workspace)
  const result = await session.command(`/run start ${typed(args)}`)
  if (result.kind !== 'success') throw new Error(result.text)
  return session
}

export const statusText = async (session) => (await session.command('/run status')).text

/** Waits for the Run to stop, and gives its status. */
export const stopped = (session) =>
  until(async () => {
    const status = await statusText(session)
    return /^\S+ is (done|exhausted|blocked|aborted|paused|suspended)/.test(status) && status
  })

/** Takes an `easyWorld` through a Run, and gives the session and the Run's id. */
export async function finishRun(world, web) {
  const session = await web.session(world.workspace)
  expect(await session.command(START)).toMatchObject({ kind: 'success' })
  const status = await stopped(session)
  expect(status).toMatch('is done (verified)')
  expect(world.read('sum.js')).toContain('a + b')
  return { session, id: status.split(' ')[0] }
}
