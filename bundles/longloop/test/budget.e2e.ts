import { EventEmitter, once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { bash, call, createWorld, finish, hang, HOST, rounds, say, steps } from '@longloop/fixtures'
import { describe, expect, test } from 'vitest'
import { eventsOf, untilState } from './support/journal.ts'
import { FIXED, README } from './support/projects.ts'
import { billed } from './support/requests.ts'
import { surfaces, SURFACES } from './support/surfaces.ts'
import { json } from './support/terminal.ts'

const tireless = ({ step }) => bash(`echo ${step}`)
const delegate = call('subagent', { description: 'Help', prompt: 'Lend a hand.', run_in_background: false })
const isHelper = ({ system }) => system.includes('Your task is part of')
const PRICES = {
  'longloop-driver': { prices: { [HOST.model]: { input: 100, output: 100, cacheReads: 0 } } },
}

async function play(surface, agent, flags, config?) {
  const world = await createWorld({ files: README, agent, config })
  const summary = await (await SURFACES[surface](world))(['fix it', ...FIXED, ...flags])
  return { world, summary, requests: world.model.requests }
}

/** A worker that lets each of its first two helpers answer before it goes on, since on one host delegating does not wait. */
function inTurn(worker, helper) {
  const answers = new EventEmitter()
  let answered = 0
  return async (request) => {
    if (isHelper(request)) {
      const reply = helper(request)
      if (!reply.calls) answers.emit(`${++answered}`)
      return reply
    }
    if (answered < Math.min(request.step, 2)) await once(answers, `${request.step}`)
    return worker(request)
  }
}

/** Adds a plugin that runs `hook` before each tool call. */
function beforeEveryTool(world, hook, config = {}) {
  const plugin = join(world.root, 'hook.mjs')
  writeFileSync(plugin, `export const apply = (ctx) => void ctx.on('tools/pre-execute', ${hook})`)
  world.configure(config, [{ insert: [{ id: 'hook', name: pathToFileURL(plugin).href }] }])
}

describe.each(surfaces)('in the %s, a turn that never ends', (surface) => {
  test('stops within one model call of the token limit, a subagent included', async () => {
    const agent = (request) => (isHelper(request) ? tireless : steps(delegate))(request)
    const { summary, requests, world } = await play(surface, agent, ['--tokens', '22k'])
    expect(summary).toMatchObject({ state: 'exhausted', reason: 'token-limit', rounds: 1 })
    expect(requests.filter(isHelper).length).toBeGreaterThan(1)
    expect(billed(requests.slice(0, -1))).toBeLessThan(22_000)
    expect(summary.budget.tokens.used).toBe(billed(world.model.allRequests))
  })

  test('stops at the tool-call limit', async () => {
    const { summary, requests } = await play(surface, tireless, ['--tool-calls', '7'])
    expect([summary.reason, summary.budget.toolCalls.used, requests.length]).toEqual([
      'tool-call-limit',
      7,
      7,
    ])
  })

  test('stops at the cost limit', async () => {
    const { summary, requests } = await play(surface, tireless, ['--cost', '1.1'], PRICES)
    expect(summary.reason).toBe('cost-limit')
    expect(billed(requests.slice(0, -1))).toBeLessThan(11_000)
    expect(summary.budget.cost.used).toBeCloseTo(billed(requests) / 10_000)
  })

  test('stops at the subagent limit, and the one too many never calls the model', async () => {
    const agent = inTurn(
      () => delegate,
      () => say('Done.'),
    )
    const { summary, requests } = await play(surface, agent, ['--subagents', '2'])
    expect([summary.reason, requests.filter(isHelper).length]).toEqual(['subagent-limit', 2])
  })

  test('stops at the time limit while the model hangs', async () => {
    const { summary } = await play(surface, hang, ['--time', '1s'])
    expect(summary).toMatchObject({ state: 'exhausted', reason: 'time-limit' })
  })
})

test('with every tool denied, the Run still stops by itself', async () => {
  const agent = () => call('run_block', { blocker: 'No tool works', attempted: ['Everything'] })
  const world = await createWorld({ files: README, agent })
  beforeEveryTool(world, `async () => ({ kind: 'deny', reason: 'Denied.' })`, {
    'longloop-governors': { toolCallsPerRound: 5 },
  })
  for (const surface of surfaces) {
    const summary = await (await SURFACES[surface](world))(['fix it', ...FIXED])
    expect(summary, surface).toMatchObject({
      state: 'blocked',
      reason: 'stalled',
      budget: { toolCalls: { used: 25 } },
    })
  }
  expect(eventsOf(world, 'blocker-reported')).toEqual([])
})

test('a rung switches to a cheaper model, and one more round tidies up', async () => {
  const config = {
    'longloop-driver': { budget: { onExhaust: 'handoff' } },
    'longloop-governors': { ladder: [{ at: 0.75, rung: 'wrap-up', model: { model: 'deepseek-v4-pro' } }] },
  }
  const tidy = call('run_handoff', { carryForward: 'Try the parser next.' })
  const agent = (request) =>
    request.input.includes('only leave the workspace tidy')
      ? tidy
      : steps(bash(`touch ${request.round}`))(request)
  const { summary, requests, world } = await play('terminal', agent, ['--rounds', '2'], config)
  expect([summary.reason, summary.rounds]).toEqual(['round-limit', 3])
  expect([requests[0].model, requests.at(-1).model]).toEqual([HOST.model, 'deepseek-v4-pro'])
  expect(world.read(`.longloop/${summary.id}-handoff.md`)).toContain('Try the parser next.')
})

test("children run on the model that was picked, and a rung's model does not outlast its Run", async () => {
  const PICKED = 'deepseek-v4-pro'
  const config = {
    'longloop-governors': { ladder: [{ at: 0.9, rung: 'wrap-up', model: { model: HOST.model } }] },
  }
  const world = await createWorld({
    files: README,
    agent: rounds([bash('touch a')], [bash('touch fixed')]),
    config,
  })
  const web = await world.web()
  const session = await web.session(world.workspace)
  await web.api.selectModel({ sessionId: session.id, provider: 'deepseek-official', model: PICKED })
  await session.chat('Hello')
  await web.restart()
  await session.chat('Hello again')
  await session.command('/run fix it --check "test -f fixed" --yes --rounds 1')
  await untilState(world, 'exhausted')
  await session.chat('And now?')
  await session.command('/run resume --rounds 9 --mode fresh')
  await untilState(world, 'done')
  expect(world.model.requests.slice(2).map(({ model }) => model)).toEqual([
    HOST.model,
    HOST.model,
    PICKED,
    PICKED,
    PICKED,
  ])
})

test('each helper has its own allowance of calls in a round', async () => {
  const agent = inTurn(
    steps(delegate, delegate, bash('touch fixed')),
    steps(bash('true'), bash('pwd'), bash('ls')),
  )
  const { summary, requests } = await play('terminal', agent, [], {
    'longloop-governors': { toolCallsPerRound: 4 },
  })
  expect([summary.state, requests.filter(isHelper).length]).toEqual(['done', 8])
})

test('an exhausted Run resumes only with a higher total, and keeps its spend', async () => {
  const { world, summary } = await play('terminal', rounds([bash('touch a')], [bash('touch fixed')]), [
    '--rounds',
    '1',
  ])
  expect((await world.longloop(['resume'])).code).toBe(2)
  const resumed = JSON.parse((await world.longloop(['resume', '--rounds', '3', '--json'])).stdout)
  expect(resumed).toMatchObject({ id: summary.id, state: 'done', budget: { rounds: { used: 2, limit: 3 } } })
  expect(resumed.budget.tokens.used).toBe(billed(world.model.allRequests))
  expect(world.read(`.longloop/${summary.id}-handoff.md`)).toContain('set the budget to rounds 3')
})

test('a cost limit without prices is refused', async () => {
  const world = await createWorld({ files: README, agent: tireless })
  const { code, stderr } = await world.longloop(['run', 'fix it', ...FIXED, '--cost', '5'])
  expect([code, world.model.requests.length]).toEqual([2, 0])
  expect(stderr).toContain('needs prices')
})

test('the time limit also ends a diagnosis that hangs', async () => {
  const agent = (request) =>
    request.tools.includes('structured_output') ? hang() : steps(bash('true'))(request)
  const { summary } = await play('terminal', agent, ['--time', '4s'])
  expect(summary).toMatchObject({ state: 'exhausted', reason: 'time-limit' })
})

test('the time limit also ends a compaction that hangs', async () => {
  const config = { 'longloop-governors': { compactAt: 0.001 } }
  const world = await createWorld({ files: README, agent: steps(bash('seq 3000')), config })
  world.model.summarize = hang
  expect(await json(world, ['run', 'fix it', ...FIXED, '--time', '4s'])).toMatchObject({
    reason: 'time-limit',
  })
})

test('a tool that ignores its cancellation does not keep a Run from stopping', async () => {
  const world = await createWorld({ files: README, agent: tireless })
  beforeEveryTool(world, '() => new Promise(() => {})')
  const summary = await json(world, ['run', 'fix it', ...FIXED, '--time', '2s', '--mode', 'fresh'])
  expect(summary).toMatchObject({ code: 3, reason: 'time-limit' })
})

test('an evaluator that never answers is given up on, and passes nothing', async () => {
  const agent = (request) =>
    request.tools.includes('structured_output') ? hang() : steps(bash('touch fixed'), finish())(request)
  const flags = ['--assurance', 'independent', '--rounds', '1']
  const { summary } = await play('terminal', agent, flags, { 'longloop-governors': { waitMs: 300 } })
  expect(summary).toMatchObject({ state: 'exhausted', verdict: { status: 'unknown' } })
})
