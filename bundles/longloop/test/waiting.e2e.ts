import { setTimeout as sleep } from 'node:timers/promises'
import { bash, call, createWorld, hang, HOST, httpError, rounds, say, steps, until } from '@longloop/fixtures'
import { describe, expect, test } from 'vitest'
import { eventsOf, lastMove, untilState } from './support/journal.ts'
import { FIXED, README, untilStill } from './support/projects.ts'
import { surfaces, SURFACES } from './support/surfaces.ts'
import { json, statusOf } from './support/terminal.ts'
import { startOnWeb } from './support/web.ts'

const fix = bash('touch fixed')
const background = (command) => bash(command, { run_in_background: true })
const ask = call('run_block', {
  kind: 'needs-human',
  blocker: 'Which colour?',
  attempted: ['Reading the brief'],
})
const askHost = call('ask_user_question', { questions: [{ id: 'colour', question: 'Which colour?' }] })
const escalate = bash('true', { sandbox_permissions: 'danger-full-access', justification: 'To be sure.' })
const NO_HOST_RETRIES = { 'llm-deepseek': { retryPolicy: { mode: 'normal', maxRetries: 0 } } }
const waitsOf = (world) => eventsOf(world, 'moved').flatMap(({ wait }) => wait?.on ?? [])

async function onWeb(agent, flags = [], config?) {
  const world = await createWorld({ files: README, agent, config })
  const web = await world.web()
  return { world, web, session: await startOnWeb(web, world.workspace, ['fix it', ...FIXED, ...flags]) }
}

describe.each(surfaces)('in the %s', (surface) => {
  async function begin(agent, config?, flags = []) {
    const world = await createWorld({ files: README, agent, config })
    return { world, stopped: (await SURFACES[surface](world))(['fix it', ...FIXED, ...flags]) }
  }

  test('a Run waits for a job without a model call, then plays one round', async () => {
    const { world, stopped } = await begin(
      rounds([background('until [ -f go ]; do sleep 0.05; done')], [fix]),
    )
    await untilState(world, 'waiting')
    await sleep(300)
    world.write({ go: '' })
    expect(await stopped).toMatchObject({ state: 'done', rounds: 2 })
    expect(world.model.requests.map(({ round }) => round)).toEqual([1, 1, 2, 2])
  })

  test('it waits for a background subagent', async () => {
    const helperMayAnswer = Promise.withResolvers()
    const worker = rounds(
      [call('subagent', { description: 'Help', prompt: 'Lend a hand.', run_in_background: true })],
      [fix],
    )
    const { world, stopped } = await begin((request) =>
      request.system.includes('Your task is part of') ? helperMayAnswer.promise : worker(request),
    )
    await untilState(world, 'waiting')
    helperMayAnswer.resolve(say('The answer is 42.'))
    expect(await stopped).toMatchObject({ state: 'done', rounds: 2 })
    expect(world.model.requests).toHaveLength(5)
  })

  test('a server that never ends holds it up once', async () => {
    const agent = rounds([background('sleep 600')], [bash('touch a')], [fix])
    const { world, stopped } = await begin(agent, { 'longloop-governors': { waitMs: 300 } })
    expect(await stopped).toMatchObject({ state: 'done', rounds: 3 })
    expect(waitsOf(world)).toEqual(['job'])
  })

  test('it backs off from a busy provider, spending no round', async () => {
    let failures = 3
    const agent = (request) => (failures-- > 0 ? httpError(429) : rounds([fix])(request))
    const { world, stopped } = await begin(
      agent,
      { ...NO_HOST_RETRIES, 'longloop-governors': { backoffMs: [50, 50, 50] } },
      ['--rounds', '1'],
    )
    expect(await stopped).toMatchObject({ state: 'done', rounds: 1 })
    expect(waitsOf(world)).toEqual(['provider', 'provider', 'provider'])
  })

  test('it pauses when the quota is gone, and says so', async () => {
    const { world, stopped } = await begin(() => httpError(402, 'Insufficient Balance'))
    expect(await stopped).toMatchObject({ state: 'paused', reason: 'provider' })
    expect(lastMove(world).detail).toContain('Insufficient Balance')
    expect(world.model.requests).toHaveLength(1)
  })
})

// oxlint-disable-next-line vitest/no-conditional-tests -- on the other host there is nothing to test, and so nothing to skip
if (HOST.keepsChildren)
  test('a fresh worker that waits gets the next round, with the result of its job or its subagent', async () => {
    const helperMayAnswer = Promise.withResolvers()
    const delegate = call('subagent', {
      description: 'Help',
      prompt: 'Lend a hand.',
      run_in_background: true,
    })
    const worker = rounds(
      [background('until [ -f go ]; do sleep 0.05; done')],
      [delegate],
      [bash('touch a')],
      [fix],
    )
    const { world } = await onWeb(
      (request) =>
        request.system.includes('Your task is part of') ? helperMayAnswer.promise : worker(request),
      ['--mode', 'fresh'],
    )
    await untilState(world, 'waiting')
    world.write({ go: '' })
    await until(() => waitsOf(world).length === 2)
    helperMayAnswer.resolve(say('The answer is 42.'))
    await untilState(world, 'done')
    const [first, second, third, fourth] = [1, 2, 3, 4].map((n) =>
      world.model.requests.find(({ round }) => round === n),
    )
    expect([second.session, third.session]).toEqual([first.session, first.session])
    expect(third.body).toContain('The answer is 42.')
    expect(fourth.session).not.toBe(first.session)
  })

test('a plan that awaits approval shows as waiting', async () => {
  const world = await createWorld({
    files: README,
    agent: rounds([call('exit_plan_mode', { plan: '# Fix it' })]),
  })
  const session = await (await world.web()).session(world.workspace)
  await session.command('/plan')
  await session.command('/run fix it --check "test -f fixed" --yes')
  expect((await untilState(world, 'waiting')).wait.detail).toContain('plan mode')
})

test('the evaluator is asked again after a provider error', async () => {
  let failures = 2
  const approve = call('structured_output', { criteria: [], counterexamples: [] })
  const agent = (request) =>
    request.tools.includes('structured_output')
      ? failures-- > 0
        ? httpError(429)
        : steps(approve)(request)
      : rounds([fix])(request)
  const config = { ...NO_HOST_RETRIES, 'longloop-governors': { backoffMs: [50, 50] } }
  const world = await createWorld({ files: README, agent, config })
  expect(await json(world, ['run', 'fix it', ...FIXED, '--assurance', 'independent'])).toMatchObject({
    state: 'done',
    rounds: 1,
  })
})

describe('when the agent needs a person', () => {
  test.each([
    ['question', ask],
    ['request for approval', escalate],
  ])(
    'a %s blocks at once where nobody can be asked, and the Run resumes with the answer',
    async (_, question) => {
      const world = await createWorld({ files: README, agent: rounds([question], [fix]) })
      const { code, stdout } = await world.longloop(['run', 'fix it', ...FIXED, '--json'])
      expect([code, JSON.parse(stdout).reason]).toEqual([4, 'needs-human'])
      await world.longloop(['answer', 'Teal'])
      expect((await world.longloop(['resume'])).code).toBe(0)
      expect(world.model.requests.at(-2).input).toContain('Teal')
    },
  )

  test.each([
    ['run_block', ask],
    ["the host's own tool", askHost],
  ])('a question through %s shows as waiting, and the answer reaches the next round', async (_, question) => {
    const { world } = await onWeb(rounds([question], [fix]))
    expect((await untilState(world, 'waiting')).wait.detail).toBe('Which colour?')
    expect((await world.longloop(['answer', 'Teal'])).code).toBe(0)
    await untilState(world, 'done')
    const { input, system } = world.model.requests.find(({ round }) => round === 2)
    expect(input).toContain('Teal')
    expect(system).toMatch(/Which colour\?.*\n.*\nTeal/)
  })

  test.each([
    ['question', ask],
    ['question in mid-turn', askHost],
    ['request for approval', escalate],
  ])('a %s that nobody answers ends as blocked', async (_, question) => {
    const { world } = await onWeb(rounds([question]), [], { 'longloop-governors': { waitMs: 300 } })
    expect((await untilState(world, 'blocked')).reason).toBe('needs-human')
    expect(waitsOf(world)).toEqual(['person'])
  })

  test("a question in the person's own turn blocks the Run when nobody answers, and a late answer frees it", async () => {
    const { world, session } = await onWeb(() => askHost, ['--manual'], {
      'longloop-governors': { waitMs: 1000 },
    })
    await session.prompt('Pick a colour.')
    expect((await untilState(world, 'blocked')).detail).toBe('Nobody answered: Which colour?')
    expect((await session.command('/run Anything --check false')).text).toMatch(
      /A Run in place of R-\w+ has to wait/,
    )
    world.model.behaviour = rounds([fix])
    await session.command('/run answer Teal')
    await session.command('/run step')
    await untilState(world, 'done')
  })
})

describe('a person', () => {
  test('goes first, is pinned, and the Run goes on', async () => {
    const firstRound = Promise.withResolvers()
    const { world, session } = await onWeb(rounds([bash('touch a'), () => firstRound.promise], [fix]))
    await until(() => world.model.requests.length === 2)
    await session.prompt('Never edit db/')
    firstRound.resolve(say('So far so good.'))
    await untilState(world, 'done')
    const [, , reply, next] = world.model.requests
    expect([reply.round, next.round]).toEqual([undefined, 2])
    expect(next.system).toContain('Never edit db/')
  })

  test('pauses the Run by cancelling its turn, and another session adopts it', async () => {
    const { world, web, session } = await onWeb(rounds([hang], [fix]))
    await until(() => world.model.requests.length === 1)
    await session.cancel()
    expect((await untilState(world, 'paused')).reason).toBe('user')

    const other = await web.session(world.workspace)
    expect((await other.command('/run resume')).kind).toBe('success')
    await untilState(world, 'done')
    expect(world.model.requests.map((request) => request.session)).toEqual([session.id, other.id, other.id])
    await until(async () => JSON.stringify(await other.history()).includes('done (verified)'))
  })

  test('can still open the session after pausing a Run whose model hangs', async () => {
    const { world, web, session } = await onWeb(rounds([hang]))
    await until(() => world.model.requests.length === 1)
    await session.command('/run pause')
    await web.restart()
    world.model.behaviour = () => say('Still here.')
    await session.chat('Hello?')
    expect(world.model.requests.at(-1).body).toContain('paused (user)')
  })

  test("pauses a fresh worker and its job, while the owner's session stays usable", async () => {
    const heartbeat = background('while true; do date +%N > .beat; sleep 0.05; done')
    const { world, session } = await onWeb(rounds([heartbeat, hang]), ['--mode', 'fresh'])
    await until(() => world.has('.beat') && world.model.requests.length === 2)
    await session.chat('How is it going?')
    expect((await session.command('/run amend --rounds 99')).text).toContain('pause it')

    expect((await session.command('/run pause')).kind).toBe('success')
    await untilStill(world, '.beat')
    expect(world.model.requests).toHaveLength(3)
  })

  test('steps each round under --manual', async () => {
    const { world, session } = await onWeb(rounds([bash('touch a')], [fix]), ['--manual'])
    const holds = () => eventsOf(world, 'decided').filter(({ decision }) => decision.kind === 'hold').length
    await until(() => holds() === 1)
    expect(world.model.requests).toEqual([])
    await session.command('/run step')
    await until(() => holds() === 2)
    expect(await statusOf(world)).toMatchObject({ state: 'armed', rounds: 1 })
    await world.longloop(['step'])
    await untilState(world, 'done')
  })

  test('cannot accept a criterion on a verdict that an edit has made stale', async () => {
    const flags = ['--manual', '--accept', 'It reads well', '--assurance', 'self']
    const { world, session } = await onWeb(rounds([fix]), flags)
    await until(() => eventsOf(world, 'decided').some(({ decision }) => decision.kind === 'hold'))
    world.write({ unseen: '' })
    expect((await session.command('/run accept C2')).text).toContain('is stale')
    expect(eventsOf(world, 'amended')).toEqual([])
  })

  test('loses neither of two amendments that are sent at once', async () => {
    const { world, session } = await onWeb(rounds([fix]), ['--manual'])
    await Promise.all(['a', 'b'].map((path) => session.command(`/run amend --freeze ${path}`)))
    expect(eventsOf(world, 'amended').at(-1).contract.freeze.toSorted()).toEqual(['a', 'b'])
  })

  test("cannot arm DSH's goal driver beside a live Run", async () => {
    const { world, session } = await onWeb(rounds([fix]), ['--manual'])
    expect((await session.command('/goal Something else')).kind).toBe('success')
    await session.command('/run step')
    await untilState(world, 'done')
    expect(world.model.requests.map(({ round }) => round)).toEqual([1, 1])
  })
})
