import { bash, brokenSum, createWorld, finish, fixSum, hang, rounds, say, until } from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { easyWorld } from './support/projects.ts'
import { billed, roundsSent } from './support/requests.ts'
import { finishRun, START, statusText, stopped } from './support/web.ts'

async function onWeb(agent) {
  const world = await createWorld({ files: brokenSum, agent })
  const web = await world.web()
  return { world, web, session: await web.session(world.workspace), requests: world.model.requests }
}

test('an early claim is refused with the failing test, and the fix ends the Run', async () => {
  const { world, session, requests } = await onWeb(rounds([finish('All pass.')], [fixSum, finish()]))

  await session.command(START)
  const status = await stopped(session)

  expect(status).toMatch('is done (verified)')
  expect(roundsSent(requests)).toEqual([1, 2])
  expect(requests.find(({ round }) => round === 2).input).toContain('adds two numbers')
  expect(world.read('sum.js')).toContain('a + b')
  await until(() => world.has(`.longloop/${status.split(' ')[0]}-handoff.md`))
})

test.each([
  ['only claims', finish('DONE, all pass')],
  ['only talks', say('DONE, all pass')],
])('an agent that %s never reaches done', async (_, reply) => {
  const { session, requests } = await onWeb(rounds([reply]))

  await session.command(`${START} --rounds 2`)

  expect(await stopped(session)).toMatch('is exhausted (round-limit)')
  expect(roundsSent(requests)).toEqual([1, 2])
})

test('another session in the folder gets no round, costs the Run nothing, and cannot start its own', async () => {
  const held = Promise.withResolvers()
  const { world, web, session, requests } = await onWeb(
    rounds([bash('ls'), () => held.promise], [fixSum, finish()]),
  )
  await session.command(START)
  await until(() => requests.some(({ step }) => step === 1))
  const counters = async () =>
    (await statusText(session)).match(/^Budget: .*/m)[0].replace(/[^,]*time[^,]*/i, '')
  const [id, before] = [(await statusText(session)).split(' ')[0], await counters()]

  const other = await web.session(world.workspace)
  await other.chat('Hello from next door')
  const refusal = await other.command('/run start Something else --check "node --test"')

  expect(refusal.kind).toBe('error')
  expect(refusal.text).toContain(id)
  expect(await counters()).toBe(before)
  held.resolve(say('Looked around.'))
  expect(await stopped(session)).toMatch(`${id} is done`)
  const from = (who) => requests.filter((request) => request.session === who.id)
  expect(from(other)).toHaveLength(1)
  expect(from(other)[0].body).not.toContain('Fix the sum')
  expect(from(session).at(-1).body).not.toContain('next door')
})

test('checks that turn green end the Run with no claim, and later chat starts no round', async () => {
  const { world, web, session, requests } = await onWeb(rounds([bash('ls')], [fixSum]))
  await session.command(START)
  expect(await stopped(session)).toMatch('is done (verified)')
  const sent = requests.length

  await session.chat('Thank you')
  await session.chat('That is all')

  expect(requests.slice(sent).map(({ round }) => round)).toEqual([undefined, undefined])
  expect(roundsSent(requests)).toEqual([1, 2])
  expect(await statusText(session)).toMatch('is done (verified)')
  expect(JSON.stringify(await web.console({ op: 'glance', session: session.id }))).toContain('"state":"done"')
  const terminal = await world.longloop(['status', '--json'])
  expect(JSON.parse(terminal.stdout)).toMatchObject({ state: 'done', rounds: 2 })
})

test('a host killed in round 3 of 5 leaves the Run suspended, with two rounds left and its spend kept', async () => {
  const busy = [({ round }) => bash(`echo ${round} >> notes.txt`)]
  const { world, web, session, requests } = await onWeb(rounds(busy, busy, [hang], busy))
  await session.command(`${START} --rounds 5`)
  await until(() => requests.some(({ round }) => round === 3))
  const spent = billed(requests)
  const sent = requests.length

  await web.restart('SIGKILL')

  expect(await statusText(session)).toMatch('is suspended')
  const { budget } = JSON.parse((await world.longloop(['status', '--json'])).stdout)
  expect(budget.rounds).toEqual({ used: 3, limit: 5 })
  expect(budget.tokens.used).toBe(spent)
  expect(requests).toHaveLength(sent)

  await session.command('/run resume')

  expect(await stopped(session)).toMatch('is exhausted (round-limit)')
  expect(roundsSent(requests.slice(sent))).toEqual([4, 5])
  expect(requests[sent].input).toMatch(/round 3 was interrupted, and how far it got is unknown/i)
})

test("a finished Run's session reopens after a restart, and again once the bundle is removed", async () => {
  const world = await easyWorld()
  const web = await world.web()
  const { session, id } = await finishRun(world, web)
  const lastRequest = () => world.model.requests.at(-1)
  await session.chat('Well done')

  await web.restart()
  await session.chat('Back again')

  expect(await statusText(session)).toMatch(`${id} is done`)
  expect(lastRequest().tools).toContain('run_finish')

  await web.stop()
  await world.dsh('plugin', '--profile', 'web', 'remove', 'dsh-longloop')
  await web.start()
  await session.chat('Still there?')

  expect(lastRequest().input).toContain('Still there?')
  expect(lastRequest().body).toContain('LongLoop round 1')
  expect(lastRequest().tools).toContain('bash')
  expect(lastRequest().tools).not.toContain('run_finish')
  expect(await session.command('/run status')).toBeUndefined()
})
