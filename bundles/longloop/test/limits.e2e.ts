import { truncateSync } from 'node:fs'
import { join } from 'node:path'
import { call, createWorld, hang, rounds, until } from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { json } from './support/terminal.ts'

const heapOf = (megabytes) => ({ NODE_OPTIONS: `--max-old-space-size=${megabytes}` })
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n))

/** Sparse, so it costs no disk. */
function swell(world, path) {
  world.write({ [path]: '' })
  truncateSync(join(world.workspace, path), 500 * 2 ** 20)
}

const bomb = (level) => ['k0: &k0 {a: x}', ...times(30, (n) => `k${n + 1}: &k${n + 1} ${level(`*k${n}, `)}`)]

test('a contract past a limit is refused by a command with 64 MB of heap', async () => {
  const contracts = {
    'aliases.yml': [bomb((alias) => `[${alias.repeat(9)}]`).join('\n'), 'alias count'],
    'merges.yml': [bomb((alias) => `{<<: [${alias.repeat(9)}]}`).join('\n'), 'alias count'],
    'dense.yml': [`freeze: [${'a,'.repeat(500_000)}]`, 'too many keys and values'],
    'deep.json': ['['.repeat(1_000_000), 'too many keys and values'],
    'criteria.json': [
      JSON.stringify({ acceptance: times(201, (n) => ({ statement: `${n}`, check: 'true' })) }),
      'at most 200 criteria',
    ],
    'huge.yml': ['', 'limit of 1 MB'],
  }
  const world = await createWorld({ agent: hang, env: heapOf(64), bundle: false })
  for (const [name, [text]] of Object.entries(contracts)) world.write({ [name]: text })
  swell(world, 'huge.yml')
  for (const [name, [, why]] of Object.entries(contracts))
    expect(await json(world, ['run', 'fix it', '--contract', name])).toMatchObject({
      code: 2,
      error: { code: 'bad-input', message: expect.stringContaining(why) },
    })
})

test('a host with 320 MB of heap refuses a huge note, request, command and plan, and goes on', async () => {
  const tasks = times(501, (n) => ({ title: `Task ${n}`, addresses: ['C1'] }))
  const world = await createWorld({
    files: { '.longloop/tasks.json': JSON.stringify({ tasks }) },
    agent: rounds([call('run_plan', { tasks }), hang]),
    env: heapOf(320),
  })
  swell(world, '.longloop/memory/huge.md')
  const web = await world.web()
  const session = await web.session(world.workspace)
  const ask = async (request) => JSON.stringify(await web.console({ session: session.id, ...request }))
  const huge = 'x'.repeat(20e6)

  expect(await ask({ op: 'read-item', shelf: 'memory', name: 'huge' })).toContain('limit of 1 MB')
  expect(await ask({ op: 'create-item', shelf: 'memory', name: 'a', text: huge })).toContain('limit of 2 MB')
  expect(await ask({ op: 'tasks' })).toContain('at most 500 tasks')
  expect((await session.command(`/run ${huge.slice(0, 3e6)}`)).text).toContain('limit of 1 MB')
  await session.command('/run start fix it --check "test -f fixed" --yes')
  expect((await until(() => world.model.requests[1])).input).toContain('at most 500 tasks')
})

test('verify takes the settings of a patch, though it needs no host by default', async () => {
  const world = await createWorld({
    files: { '.gitignore': 'data\n', 'data/a': '', 'data/b': '' },
    agent: hang,
    bundle: false,
  })
  const verify = ['verify', '--check', 'test -f data/a']
  expect(await json(world, verify)).toMatchObject({ code: 0 })
  world.configure({ 'longloop-verify': { tree: { ignoredFolderFiles: 1 } } })
  expect(await json(world, verify)).toMatchObject({ code: 4 })
})
