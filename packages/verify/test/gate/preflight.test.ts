import { existsSync } from 'node:fs'
import { createServer } from 'node:net'
import { join } from 'node:path'
import { beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { FIXED_JS, manifest, NODE, nodeTest, RUST } from './projects.ts'
import { HAS_GIT, hasTool, objections, ROOMS, Workspace } from './workspace.ts'

const GREEN = { ...NODE, 'src/add.js': FIXED_JS }

test('a red check with a census starts with no warning, and shows its judge and failing tests', async () => {
  const { contract, preflight } = await new Workspace(NODE).start('npm test')
  expect(contract).toMatchObject({ assurance: 'executable', acceptance: [{ id: 'C1', origin: 'given' }] })
  expect(contract.acceptance[0].timeout).toBeGreaterThanOrEqual(300_000)
  expect(preflight).toMatchObject({
    warnings: [],
    judge: { files: 2, paths: ['package.json', 'test/add.test.js'] },
    failing: [{ test: 'adds', flaky: false }],
    verdict: { status: 'fail', tests: { total: 2, passed: 1 } },
  })
})

test.runIf(hasTool('cargo'))('times a slow compiled check again, with its build cache full', async () => {
  const workspace = new Workspace(RUST, { config: { quick: '1ms', rerunUnder: '1h' } })
  const { preflight } = await workspace.start('cargo test --offline --lib')
  expect(workspace.steps.filter((step) => step.startsWith('Running'))).toHaveLength(2)
  expect(preflight.quick).toBe(false)
})

test('proposes criteria from the toolchain, and adds the objective where they are green already', async () => {
  const workspace = new Workspace(GREEN)
  const { contract, preflight } = await workspace.start({})
  expect(contract.assurance).toBe('independent')
  expect(contract.acceptance).toMatchObject([
    { id: 'C1', check: 'npm test', origin: 'toolchain' },
    { id: 'C2', statement: 'Make add() add', origin: 'objective' },
  ])
  expect(preflight.warnings.join('\n')).toMatch(/C1.* is green already/)
  expect(await workspace.write({ 'junk.txt': '' }).claim()).toMatchObject({
    status: 'unknown',
    review: { criteria: ['C2'] },
  })
})

test('for the gate alone, a green tree passes and nothing to check is refused', async () => {
  const { preflight } = await new Workspace(GREEN).start('node --test', { gateOnly: true })
  expect(preflight.verdict.status).toBe('pass')
  await expect(new Workspace({ 'a.txt': '' }).start({}, { gateOnly: true })).rejects.toThrow(
    /nothing to verify/,
  )
})

test.each([
  ['no-such-runner', /C1 \(`no-such-runner`\) cannot run/],
  [['no-such-runner', 'x'], /cannot run/],
  ['node --test --test-name-pattern=typo', /runs none of the project's tests/],
  [`node --test 'tset/*.js'`, /runs none of the project's tests/],
])('refuses the check %j', async (check, message) => {
  await expect(new Workspace(NODE).start({ check })).rejects.toMatchObject({
    code: 'refused',
    message: expect.stringMatching(message),
  })
})

test('only warns of a nice-to-have check that cannot run, and of patterns that match nothing', async () => {
  const acceptance = [{ statement: 'Extra', check: 'no-such-runner', weight: 'nice-to-have' }]
  const { preflight } = await new Workspace(NODE).start({ acceptance, freeze: ['tset'], excuse: ['ghost'] })
  expect(preflight.warnings.join('\n')).toMatch(/cannot run[^]*`freeze` lists tset[^]*`excuse` lists "ghost"/)
})

test('refuses hidden files that are not there', async () => {
  const acceptance = [{ statement: 'Unseen', check: 'true', hidden: { cases: '../nowhere' } }]
  await expect(new Workspace(NODE).start({ acceptance })).rejects.toThrow(/hidden files at \.\.\/nowhere/)
})

test('keeps an objective as text, and fails a pipeline in which any stage fails', async () => {
  const objective = "it's (2) $(touch x);\n`y` ${{ a.b }}"
  const workspace = new Workspace(NODE)
  const { contract, preflight } = await workspace.start({ objective, check: 'false | tee log' })
  expect(contract).toMatchObject({ objective, acceptance: [{ check: 'false | tee log' }] })
  expect(preflight.verdict.criteria[0]).toMatchObject({ status: 'fail', basis: 'exit-code' })
  expect(preflight.warnings).toEqual([expect.stringMatching(/no test census/)])
  expect(['x', 'log'].filter((name) => existsSync(join(workspace.path, name)))).toEqual([])
})

test('in an empty project the worker writes the tests, which must run, and a vanished one is a risk', async () => {
  const workspace = new Workspace({})
  const { contract, preflight } = await workspace.start('npm test')
  expect(contract.acceptance.map(({ origin }) => origin)).toEqual(['given', 'objective'])
  expect(preflight.warnings[0]).toMatch(/yet to write: the package script "test"/)
  const statusOf = async (files) => (await workspace.write(files).claim()).criteria[0].status
  expect(await statusOf({ 'package.json': NODE['package.json'] })).toBe('fail')
  expect(await statusOf(GREEN)).toBe('pass')
  expect(await statusOf({ 'test/add.test.js': (text) => text.replace(/test\('adds zero.*/, '') })).toBe(
    'pass',
  )
  expect(workspace.verdict.risks).toContain('Self-written tests that passed and are gone: adds zero.')
})

test('a script that the worker has yet to write fails until it is there', async () => {
  const workspace = new Workspace(NODE)
  const { preflight } = await workspace.start('./smoke.sh')
  expect(preflight.warnings[0]).toMatch(/yet to write: smoke.sh/)
  expect(preflight.verdict.criteria[0]).toMatchObject({ status: 'fail', unrunnable: undefined })
  expect((await workspace.write({ 'smoke.sh': '#!/bin/sh\n' }).claim()).criteria[0].status).toBe('pass')
})

test.runIf(HAS_GIT)('names the keys that lift isolation, and they do', async () => {
  vi.stubEnv('SERVICE_TOKEN', 'hunter2hunter2')
  onTestFinished(() => vi.unstubAllEnvs())
  const needs = `import fs from 'node:fs'
test('history', { skip: !fs.existsSync('.git') }, () => {})
test('settings', () => void fs.readFileSync('.env.test'))
test('token', () => assert.ok(console.log(process.env.SERVICE_TOKEN) ?? process.env.SERVICE_TOKEN))`
  const workspace = new Workspace({ ...GREEN, 'test/add.test.js': nodeTest(needs) })
  const { preflight } = await workspace.write({ '.env.test': 'A=1' }).start('node --test')
  expect(preflight.warnings.join('\n')).toMatch(
    /`expose: \[(.git, .env.test|.env.test, .git)\]`[^]*`env: \[SERVICE_TOKEN\]`/,
  )
  const lifted = await workspace.start({
    check: 'node --test',
    expose: ['.git', '.env.test'],
    env: ['SERVICE_TOKEN'],
  })
  expect(lifted.preflight.verdict.tests).toMatchObject({ total: 3, passed: 3 })
  expect(JSON.stringify(lifted)).not.toContain('hunter2')
})

test('does not blame isolation for an ordinary failure', async () => {
  vi.stubEnv('SECRET', 'x')
  vi.stubEnv('_', '/usr/bin/node')
  onTestFinished(() => vi.unstubAllEnvs())
  const { preflight } = await new Workspace(NODE).start('echo FileNotFoundError: SECRET _; false')
  expect(preflight.warnings.join('\n')).not.toContain('isolation')
})

test.runIf(ROOMS.includes('bubblewrap'))('names the key that lifts the network', async () => {
  const server = createServer((socket) => socket.end())
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => server.close())
  const check = ['node', '-e', `net.connect(${server.address().port}, '127.0.0.1')`]
  const workspace = new Workspace(NODE)
  expect((await workspace.start({ check })).preflight.warnings.join('\n')).toContain('`network: true`')
  expect((await workspace.start({ check, network: true })).preflight.verdict.criteria[0].status).toBe('pass')
})

describe('an amendment', () => {
  const acceptance = ['true', 'node --test'].map((check) => ({ statement: check, check }))
  let workspace, terms
  beforeAll(async () => {
    workspace = new Workspace(NODE)
    terms = await workspace.start({ acceptance })
    workspace.write({ 'junk.txt': '' })
  }, 120_000)
  beforeEach(() => void (workspace.terms = terms))

  test.each([
    ['excuses the only red test', () => ({ excuse: ['adds'] })],
    ['withdraws the only red check', (green) => ({ acceptance: [green] })],
    ['makes it green', (green, red) => ({ acceptance: [green, { ...red, check: 'test -d src' }] })],
    ['makes it optional', (green, red) => ({ acceptance: [green, { ...red, weight: 'nice-to-have' }] })],
  ])('that %s leaves the objective to be shown', async (_, amendment) => {
    const { contract, preflight } = await workspace.amend(amendment(...terms.contract.acceptance))
    expect(contract.assurance).toBe('independent')
    expect(contract.acceptance.at(-1)).toMatchObject({ id: 'C3', origin: 'objective' })
    expect(preflight.warnings.at(-1)).toMatch(/it is a criterion of its own/)
    expect(await workspace.claim()).toMatchObject({ status: 'unknown', review: { criteria: ['C3'] } })
  })

  test('can withdraw the objective itself', async () => {
    const green = terms.contract.acceptance.slice(0, 1)
    await workspace.amend({ acceptance: green })
    expect((await workspace.amend({ acceptance: green })).contract.acceptance).toEqual(green)
  })

  test('is warned of as the contract now stands', async () => {
    const red = terms.contract.acceptance.slice(1)
    const { preflight } = await workspace.amend({ acceptance: red, excuse: ['ghost'] })
    expect(preflight.warnings).toEqual(['`excuse` lists "ghost", which matches no test.'])
  })
})

describe('tests that are not the Run’s job', () => {
  test('can be excused by the name that preflight offers', async () => {
    const old = `import { describe } from 'node:test'\ndescribe('db', () => test('reconnects', () => assert.fail()))`
    const workspace = new Workspace({ ...NODE, 'test/db.test.js': nodeTest(old) })
    const { preflight } = await workspace.start('node --test')
    expect(preflight.failing.map(({ test: name }) => name)).toEqual(['adds', 'db > reconnects'])
    expect(objections(await workspace.write({ 'src/add.js': FIXED_JS }).claim())).toMatch(/db > reconnects/)
    await workspace.amend({ excuse: ['db > reconnects'] })
    expect(workspace.steps).toEqual([])
    expect(await workspace.claim()).toMatchObject({
      status: 'pass',
      risks: expect.arrayContaining(['Excused tests that do not pass: db > reconnects.']),
    })
  })

  /** Its test fails on the runs that `fails` picks, counted by a server outside the room. */
  async function flakyProject(fails) {
    let runs = 0
    const server = createServer((socket) => socket.end(String(fails(++runs))))
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
    onTestFinished(() => server.close())
    const flaky = `import net from 'node:net'
test('moody', async () => assert.equal(String(await net.connect(${server.address().port}, '127.0.0.1').toArray()), 'false'))`
    const workspace = new Workspace(
      {
        ...NODE,
        'package.json': manifest({}),
        'test/moody.test.js': nodeTest(flaky),
      },
      { config: { flakyReruns: 2 } },
    )
    await workspace.start({ check: 'node --test', network: true })
    return workspace
  }

  test('are found to be flaky by a rerun, and then overlooked', async () => {
    const workspace = await flakyProject((run) => run !== 2)
    expect(workspace.terms.preflight.failing).toContainEqual({ test: 'moody', flaky: true })
    expect(workspace.terms.preflight.warnings).toEqual([expect.stringMatching(/is flaky: moody/)])
    expect((await workspace.write({ 'src/add.js': FIXED_JS }).claim()).status).toBe('pass')
  })
})
