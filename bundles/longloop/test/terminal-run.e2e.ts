import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { bash, brokenSum, call, createWorld, finish, fixSum, rounds, say } from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { journalOf, journalsOf } from './support/journal.ts'
import { json, RUN } from './support/terminal.ts'

test('from an empty DSH home, a Run outlasts an early claim and exits 0 once the code is fixed', async () => {
  const world = await createWorld({
    files: { ...brokenSum, '.env': 'PYTHONPATH=stops-dsh-from-booting\n' },
    agent: rounds([finish()], [say('DONE, all pass')], [fixSum, say('That should do it.')]),
    bundle: false,
  })
  const { code, stderr, ...result } = await json(world, [
    'run',
    'fix it',
    '--check',
    'npm test',
    '--yes',
    '--rounds',
    '08',
  ])

  expect(code, stderr).toBe(0)
  expect(result).toEqual({
    id: expect.stringMatching(/^R-/),
    state: 'done',
    reason: 'verified',
    rounds: 3,
    budget: expect.objectContaining({ rounds: { used: 3, limit: 8 } }),
    verdict: {
      status: 'pass',
      stale: false,
      criteria: [{ id: 'C1', status: 'pass', detail: expect.any(String) }],
    },
    handoff: join(world.workspace, '.longloop', `${result.id}-handoff.md`),
  })
  execFileSync(process.execPath, ['--test'], { cwd: world.workspace })
  expect(readFileSync(result.handoff, 'utf8')).toContain('fix it')
  expect(stderr).toMatch(/rounds 8[^]*claim was refused[^]*Round 3/)
  expect(world.model.requests[0].system).toContain(world.workspace)
  expect(world.model.requests.find(({ round }) => round === 2).input).toContain('adds two numbers')

  world.write({ 'sum.js': '// edited since\n' })
  expect(await json(world, ['status'])).toMatchObject({ code: 0, state: 'done', verdict: { stale: true } })
})

test('an agent that only claims exits 3 at the limit, and is blocked with 4 once given more', async () => {
  const world = await createWorld({ files: brokenSum, agent: rounds([finish('All tests pass.')]) })
  expect(await json(world, [...RUN, '--rounds=2'])).toMatchObject({
    code: 3,
    state: 'exhausted',
    reason: 'round-limit',
  })

  const resumed = await json(world, ['resume', '--rounds', '20'])
  expect(resumed).toMatchObject({ code: 4, state: 'blocked', budget: { rounds: { limit: 20 } } })
  expect(world.read('sum.js')).toBe(brokenSum['sum.js'])
})

test("an agent that only talks exits 4, under the user's own config, and the handoff is shown", async () => {
  const world = await createWorld({
    files: brokenSum,
    agent: () => say('DONE, all pass'),
    config: { 'longloop-driver': { budget: { rounds: 17 } } },
  })
  const { code, stdout, stderr } = await world.longloop(RUN)

  expect(code, stderr).toBe(4)
  expect(stderr).toContain('rounds 17')
  expect(stdout).toMatch(/^# [^]*stalled/)
})

test('an objective and a piped check are kept byte for byte, and no text is broken or run', async () => {
  const objective = `it's (2) $(touch x); \`y\` \${{ a.b }}\n${'回归😀\u2028'.repeat(100)}`
  const check = 'node noisy.js | tee log'
  const noisy = `const bytes = Buffer.from('回归😀'.repeat(2000))
process.stdout.write(bytes.subarray(0, -2))
setTimeout(() => { process.stdout.write(bytes.subarray(-2)); process.exitCode = 1 }, 50)`
  const world = await createWorld({
    files: { 'noisy.js': noisy },
    agent: rounds([finish(`a${'回归😀'.repeat(200)}\x1b]0;title\x07`)]),
  })
  const outputs = [await world.longloop(['run', objective, '--check', check, '--rounds', '2', '--yes'])]
  for (const command of ['status', 'list', 'verify']) outputs.push(await world.longloop([command]))

  expect(outputs.map(({ code }) => code)).toEqual([3, 0, 0, 4])
  expect(journalOf(world)[0].contract).toMatchObject({ objective, acceptance: [{ check }] })
  expect(world.model.requests[0].system).toContain(objective)
  expect(readdirSync(world.workspace).sort()).toEqual(['.longloop', 'noisy.js'])
  expect(outputs[0].stderr).not.toContain('\x1b')
  const everything = [
    ...outputs.flatMap(({ stdout, stderr }) => [stdout, stderr]),
    ...world.model.requests.map(({ body }) => body),
  ]
  expect(everything.join('\n')).not.toMatch(/\uFFFD|\\ud83d(?!\\ude00)/)
})

test('a contract file saved on Windows starts the Run that it describes', async () => {
  const contract =
    '\uFEFF# 合同\nobjective: |\n  修复 sum\n  café\nacceptance:\n  - statement: Green # all of them\n    check: node --test\n'
  const world = await createWorld({
    files: { ...brokenSum, 'run.yml': contract.replaceAll('\n', '\r\n') },
    agent: rounds([fixSum, finish()]),
  })
  expect(await json(world, ['run', '--contract', 'run.yml'])).toMatchObject({ code: 0, state: 'done' })
  expect(journalOf(world)[0].contract).toMatchObject({
    objective: '修复 sum\ncafé\n',
    acceptance: [{ statement: 'Green', check: 'node --test' }],
  })
})

test('bad input exits 2, names its cause and writes nothing', async () => {
  const files = { 'bad.yml': 'objective: x\r\nbudget:\r\n  rouns: 3\r\n' }
  const world = await createWorld({ files, agent: () => say('Never asked.'), bundle: false })
  const refusals = [
    [['run', '--contract', 'bad.yml'], 'bad-input', 'bad.yml, line 3: budget.rouns is not a known key'],
    [[...RUN, '--rounds', '0'], 'bad-input', '--rounds 0'],
    [[...RUN, '--rouns', '3'], 'bad-input', '--rouns'],
    [['status'], 'not-found', 'has no Run'],
  ]
  for (const [args, code, message] of refusals)
    expect(await json(world, args)).toMatchObject({
      code: 2,
      error: { code, message: expect.stringContaining(message) },
    })

  expect(readdirSync(world.home)).toEqual(['cordis.patch.yml'])
  expect(readdirSync(world.workspace)).toEqual(['bad.yml'])
})

test('a check that cannot run, and a draft with nobody to confirm it, exit 2 and leave no Run', async () => {
  const world = await createWorld({ files: brokenSum, agent: () => say('Never asked.') })
  const refused = await json(world, ['run', 'fix it', '--check', 'no-such-runner', '--yes'])
  const unconfirmed = await json(world, ['run', 'fix it'])

  expect(refused).toMatchObject({ code: 2, error: { message: expect.stringContaining('no-such-runner') } })
  expect(unconfirmed).toMatchObject({ code: 2, error: { message: expect.stringContaining('--yes') } })
  expect(unconfirmed.stderr).toContain('npm test')
  expect(world.model.allRequests).toEqual([])
  expect(journalsOf(world)).toEqual([])
  expect(world.has('.longloop')).toBe(false)
})

test('with no terminal a question blocks at once, and resume carries the answer', async () => {
  const question = call('run_block', {
    kind: 'needs-human',
    blocker: 'Add or subtract?',
    attempted: ['Read it'],
  })
  const world = await createWorld({ files: brokenSum, agent: rounds([question], [fixSum, finish()]) })
  const blocked = await json(world, RUN)
  expect(blocked).toMatchObject({
    code: 4,
    reason: 'needs-human',
    stderr: expect.stringContaining('Add or subtract?'),
  })

  expect(await json(world, ['resume', '--answer', 'Addition, please'])).toMatchObject({ code: 0, rounds: 2 })
  expect(world.model.requests.at(-1).body).toContain('Addition, please')
})

test('a host that is missing, or does not boot, is named as the cause', async () => {
  const world = await createWorld({ files: brokenSum, agent: rounds([bash('true')]) })
  const nodeOnly = { env: { PATH: dirname(process.execPath) } }
  expect(await json(world, RUN, nodeOnly)).toMatchObject({
    code: 2,
    error: { code: 'host', message: expect.stringContaining('no dsh on PATH') },
  })

  world.configure({ 'longloop-driver': { mode: 'sideways' } })
  expect(await json(world, RUN)).toMatchObject({
    code: 2,
    error: { code: 'host' },
    stderr: expect.stringMatching(/longloop-driver[^]*\bmode\b/),
  })
})
