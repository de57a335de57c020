import {
  bash,
  brokenSum,
  call,
  createWorld,
  finish,
  fixSum,
  HOST,
  httpError,
  rounds,
  say,
  steps,
  until,
} from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { untilState } from './support/journal.ts'
import { FIXED, README } from './support/projects.ts'
import { billed } from './support/requests.ts'
import { surfaces, SURFACES } from './support/surfaces.ts'
import { statusOf } from './support/terminal.ts'
import { startOnWeb } from './support/web.ts'

const fix = bash('touch fixed')
const bulk = (name, kB) =>
  bash(`touch ${name}; seq -f '${name} %010g' ${Math.round((kB * 1000) / (name.length + 12))}`)
const contextWindow = 30_000 + HOST.compactionHeadroom
const SMALL_WINDOW = { 'llm-deepseek': { maxTokens: 6000, models: [{ id: HOST.model, contextWindow }] } }
const tokens = (text) => text.length / 4

test('a compaction in mid-turn drops neither a pinned instruction nor the contract', async () => {
  const agent = rounds(Array.from({ length: 12 }, (_, n) => bulk(`file${n}`, 7)))
  const world = await createWorld({ files: README, agent, config: SMALL_WINDOW })
  const session = await (await world.web()).session(world.workspace)
  await session.chat('Never edit db/ {{ or else }}')
  await session.command('/run start Mend the widget --check "test -f fixed" --rounds 1 --yes')
  await untilState(world, 'exhausted')

  const all = world.model.allRequests
  const next = all
    .slice(all.findIndex(({ purpose }) => purpose === 'compaction'))
    .find(({ purpose }) => purpose === 'agent')
  expect(next.messages.map(({ text }) => text).join()).not.toContain('Never edit db/')
  expect(next.system).toContain('Never edit db/ {{ or else }}')
  expect(next.system).toContain('Mend the widget')
})

test.each(surfaces)(
  'in the %s, a filling context is compacted between rounds, and that is charged',
  async (surface) => {
    const agent = rounds([bulk('a', 7), bulk('b', 7)], [fix])
    const config = { ...SMALL_WINDOW, 'longloop-governors': { compactAt: 9000 / contextWindow } }
    const world = await createWorld({ files: README, agent, config })
    const summary = await (await SURFACES[surface](world))(['fix it', ...FIXED])
    const all = world.model.allRequests
    expect(all.map(({ purpose, round }) => (purpose === 'agent' ? round : purpose))).toEqual([
      1,
      1,
      1,
      'compaction',
      2,
      2,
    ])
    expect(summary.budget.tokens.used).toBe(billed(all))
  },
)

test('an overflow starts a new cycle, with the notes and the carry-forward', async () => {
  const overflow = httpError(400, "This model's maximum context length is 30000 tokens.")
  const notes = [
    call('run_note', { kind: 'decision', text: 'Use Redis' }),
    call('run_handoff', { carryForward: 'The key is in cache.ts' }),
  ]
  const agent = (request) =>
    request.system.includes('LongLoop') && request.input.includes('round 3')
      ? fix
      : request.round === 3
        ? say('Fixed.')
        : rounds(notes, [overflow])(request)
  const world = await createWorld({ files: README, agent })
  world.model.summarize = () => overflow
  expect((await world.longloop(['run', 'fix it', ...FIXED])).code).toBe(0)
  const cycle = world.model.requests.find(({ round }) => round === 3)
  expect(cycle.session).not.toBe(world.model.requests[0].session)
  expect(cycle.input).toContain('Use Redis')
  expect(cycle.input).toContain('The key is in cache.ts')
})

test('each request starts with the one before, and a Run adds little to them', async () => {
  const edit = steps(({ round }) => bash(`echo '// ${round}' >> sum.js`))
  const memory = bash('mkdir -p .longloop/memory; echo "Sums are hard" > .longloop/memory/sums.md; touch x')
  const world = await createWorld({
    files: brokenSum,
    agent: rounds([edit, finish()], [memory], [edit], [fixSum]),
  })
  const web = await world.web()
  await (await web.session(world.workspace, 'standard')).chat('Hello')
  await startOnWeb(web, world.workspace, ['Fix the sum', '--check', 'node --test'])
  await untilState(world, 'done')

  const [standard, ...requests] = world.model.requests.map(({ body }) => JSON.parse(body))
  for (const [index, { messages, tools }] of requests.slice(1).entries()) {
    const before = requests[index]
    expect(JSON.stringify([tools, messages.slice(0, before.messages.length)])).toBe(
      JSON.stringify([before.tools, before.messages]),
    )
  }
  const fixed = ({ tools, messages }) => tokens(JSON.stringify(tools) + messages[0].content)
  expect(fixed(requests[0]) - fixed(standard)).toBeLessThanOrEqual(1500)
  const openings = world.model.requests
    .at(-1)
    .messages.filter(({ text }) => text.startsWith('LongLoop round'))
  expect(openings).toHaveLength(4)
  expect(tokens(openings[3].text)).toBeLessThanOrEqual(300)
  expect(openings[1].text).toContain('adds two numbers')
  expect(world.model.requests.at(-1).body).toContain('Sums are hard')
})

test('the tools plan, note, give evidence and verify, and say what is wrong with a call', async () => {
  const task = { title: 'Make it', addresses: ['C1'], status: 'in-progress', writeScope: ['fixed'] }
  const calls = [
    [call('run_plan', { tasks: [{ ...task, addresses: [] }] }), 'tasks[0].addresses'],
    [call('run_plan', { tasks: [task] }), 'No task addresses C2'],
    [call('run_note', { kind: 'dead-end', text: 'Waiting' }), 'needs `check`'],
    [
      call('run_evidence', { kind: 'file', pointer: '../outside', criteria: ['C1'] }),
      'not a file in the workspace',
    ],
    [
      call('run_evidence', { kind: 'file', pointer: 'README.md:1', criteria: ['C1'] }),
      'E1. Still without evidence: C2',
    ],
    [call('run_block', { blocker: 'Hard', attempted: [] }), 'attempted must not be empty'],
    [call('run_start', { objective: 'Another' }), 'one live Run'],
    [bash('touch fixed stray'), ''],
    [call('run_verify', { criteria: ['C1'] }), '1 of 1 criterion pass'],
    [call('run_status'), 'T1 in-progress'],
    [call('run_verify'), 'completes when you end this turn'],
  ]
  const world = await createWorld({ files: README, agent: rounds(calls.map(([reply]) => reply)) })
  const { code } = await world.longloop(['run', 'fix it', ...FIXED, '--check', 'test -f stray'])
  for (const [index, [, expected]] of calls.entries())
    expect(world.model.requests[index + 1].input).toContain(expected)
  const { id, rounds: played } = await statusOf(world)
  expect([code, played]).toEqual([0, 1])
  expect(world.read(`.longloop/${id}-handoff.md`)).toContain("outside the plan's scope: stray")
})

test("the model's own proposal is a draft until a person confirms it", async () => {
  const proposal = call('run_start', {
    objective: 'Fix it',
    acceptance: [{ statement: 'Fixed', check: 'test -f fixed' }],
  })
  const agent = (request) => (request.round ? rounds([fix]) : steps(proposal))(request)
  const world = await createWorld({ files: README, agent })
  const session = await (await world.web()).session(world.workspace)
  await session.chat('Please fix it, however long it takes.')
  expect((await statusOf(world)).state).toBe('draft')
  await until(async () => (await session.command('/run confirm')).kind === 'success')
  await untilState(world, 'done')
  expect(world.model.requests.at(-1).system).toContain('Please fix it, however long it takes.')
})

test("a write outside the task's scope is told to the agent and the person", async () => {
  const plan = (...writeScope) =>
    call('run_plan', { tasks: [{ title: 'Mend', status: 'in-progress', addresses: ['C1'], writeScope }] })
  const agent = rounds(
    [plan('.'), bash('touch anywhere')],
    [plan('./src/'), bash('mkdir src; touch src/inside stray')],
    [fix, finish()],
  )
  const world = await createWorld({ files: README, agent })
  const { stdout } = await world.longloop(['run', 'fix it', ...FIXED])
  expect(world.model.requests.find(({ round }) => round === 3).input).toContain(
    'Outside the write scope: stray.',
  )
  expect(stdout).toContain("Written outside the plan's scope: stray, fixed.")
})
