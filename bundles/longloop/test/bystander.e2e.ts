import { bash, brokenSum, createWorld, read, steps } from '@longloop/fixtures'
import { expect, test } from 'vitest'

test('a session on the standard preset sends the model the same bytes as without the bundle', async () => {
  const world = await createWorld({ files: brokenSum, agent: steps(bash('ls'), read('sum.js')) })
  // The host tells the model its address and the time, and the model numbers its calls.
  const converse = async (host) => {
    const session = await host.session(world.workspace, 'standard')
    await session.chat('What is in this folder?')
    expect(await session.command('/run status')).toBeUndefined()
    await host.stop()
    return world.model.requests
      .splice(0)
      .map(({ body }) =>
        body.replaceAll(new URL(host.url).host, 'HOST').replaceAll(/call_\d+|\d\d:\d\d:\d\d/g, 'N'),
      )
  }

  const web = await world.web()
  // With the LongLoop preset in use in the same process.
  expect(await (await web.session(world.workspace)).command('/run list')).toMatchObject({ kind: 'success' })
  const withBundle = await converse(web)
  await world.dsh('plugin', '--profile', 'web', 'remove', 'dsh-longloop')
  const without = await converse(await world.web())

  expect(without).toHaveLength(3)
  expect(without[2]).toContain('a - b')
  expect(withBundle).toEqual(without)
})
