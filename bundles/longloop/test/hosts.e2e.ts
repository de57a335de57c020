import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { available, createWorld, say, until, writeFiles } from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { easyWorld } from './support/projects.ts'

/** A patch that takes `tools.guard` away before LongLoop looks for it. */
function withoutGuard(world) {
  writeFiles(world.root, {
    'no-guard.mjs': `export const inject = ['tools']
export function apply(ctx) {
  ctx.tools.guard = undefined
  ctx.provide('noGuard', true)
}`,
  })
  return [
    { insert: [{ id: 'no-guard', name: pathToFileURL(join(world.root, 'no-guard.mjs')).href }] },
    { id: 'longloop', inject: ['noGuard'] },
  ]
}

test.each([
  ['an essential part of the host', withoutGuard, /LongLoop is off: this DSH has no tools\.guard/],
  [
    'one of its own rows',
    () => [{ id: 'longloop-verify', disabled: true }],
    /LongLoop is off: .*longloop-verify/,
  ],
])('without %s, LongLoop says why it is off and DSH works', async (_, patchFor, message) => {
  const world = await easyWorld()

  const web = await world.web({ patch: patchFor(world) })

  await until(() => web.log.includes('LongLoop is off'))
  expect(web.log).toMatch(message)
  await (await web.session(world.workspace, 'standard')).chat('Hello')
  expect(world.model.requests).toHaveLength(1)
})

test('a session made while LongLoop was on still works while it is off', async () => {
  const world = await easyWorld()
  const web = await world.web()
  const session = await web.session(world.workspace)
  await session.chat('Hello')
  await web.stop()

  world.configure({}, [{ id: 'longloop-verify', disabled: true }])
  await web.start()
  await until(() => web.log.includes('LongLoop is off'))
  await session.chat('And now?')

  expect(world.model.requests.map(({ tools }) => tools.includes('run_finish'))).toEqual([true, false])
})

test.runIf(available('cargo', spawnSync('cargo', ['--version']).status === 0))(
  'tests that LongLoop watches through a script of its own are counted, whatever runs the host',
  async () => {
    const files = {
      'Cargo.toml': '[package]\nname = "one"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': '#[test]\nfn one() {}\n',
    }
    const world = await createWorld({ files, agent: () => say('Unused.') })

    const { code, stdout } = await world.longloop(['verify', '--check', 'cargo test --lib'])

    expect(stdout).toMatch(/1 of 1 test|1 test passed/)
    expect(code).toBe(0)
  },
)
