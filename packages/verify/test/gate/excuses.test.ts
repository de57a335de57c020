import { createRequire } from 'node:module'
import { describe, expect, test } from 'vitest'
import { isRunnerAlone } from '../../src/census/index.ts'
import { BROKEN_JS, FIXED_JS, manifest, NODE, nodeTest } from './projects.ts'
import { hasTool, objections, Workspace } from './workspace.ts'

const excuse = ['reconnects']
const FILES = {
  ...NODE,
  'test/db.test.js': nodeTest(`test('reconnects', () => assert.fail())`),
  'NOTES.md': '',
}
const LATER_STEP = 'grep -q add NOTES.md'

describe('while an excused test fails', () => {
  test.each([
    ['after &&', `node --test && ${LATER_STEP}`, {}],
    [
      'in posttest',
      'npm test',
      { 'package.json': manifest({ scripts: { test: 'node --test', posttest: LATER_STEP } }) },
    ],
    ...(hasTool('make')
      ? [['in a Makefile', 'make', { Makefile: `check:\n\tnode --test\n\t${LATER_STEP}\n` }]]
      : []),
  ])('a step %s still runs and counts', async (_, check, files) => {
    const workspace = new Workspace({ ...FILES, ...files, 'src/add.js': FIXED_JS })
    const { preflight } = await workspace.start({ check, excuse }, { gateOnly: true })
    expect(objections(preflight.verdict)).toMatch(/^The check exited \d, even with its runners told/)
    expect((await workspace.write({ 'NOTES.md': 'add' }).claim()).status).toBe('pass')
  })

  test('the tests of a second runner are known from the start, and must pass', async () => {
    const second = nodeTest(`test('doubles', () => assert.equal(add(2, 2), 4))\ntest.skip('waits', () => {})`)
    const workspace = new Workspace({ ...FILES, 'test/add.test.js': second })
    const check = 'node --test test/db.test.js && node --test test/add.test.js'
    const { contract, preflight } = await workspace.start({ check, excuse })
    expect([contract.acceptance.length, preflight.failing]).toEqual([1, [{ test: 'doubles', flaky: false }]])
    expect(objections(await workspace.claim())).toMatch(/1 test failed: doubles/)
    expect((await workspace.write({ 'src/add.js': FIXED_JS }).claim()).status).toBe('pass')
  })

  test('a script that calls its runner and then gives up does not pass', async () => {
    const script = `import { run } from 'node:test'
const events = await run({ files: ['test/db.test.js', 'test/add.test.js'] }).toArray()
if (events.some(({ type }) => type === 'test:fail')) process.exit(1)
throw new Error('The later step fails')`
    const workspace = new Workspace({ ...FILES, 'src/add.js': FIXED_JS, 'all.js': script })
    const { preflight } = await workspace.start({ check: 'node all.js', excuse }, { gateOnly: true })
    expect(objections(preflight.verdict)).toMatch(/^The check exited 1, even with/)
  })

  const JEST = `node '${createRequire(import.meta.url).resolve('jest/bin/jest')}' --env=node`
  test.each([
    ['node:test', 'node --test', "const { test } = require('node:test')", /1 error in loading/],
    ['Jest', JEST, '', /Jest crashed/],
  ])('an error thrown after the tests of %s have ended still counts', async (_, check, head, message) => {
    const late = `require('node:timers').setTimeout(() => { throw new Error() }, 1500)`
    const tests = `${head}\n${late}\ntest('reconnects', () => { throw new Error() })`
    const workspace = new Workspace({ 'package.json': '{}', 'db.test.js': tests })
    const { preflight } = await workspace.start({ check, excuse }, { gateOnly: true })
    expect(objections(preflight.verdict)).toMatch(message)
  })

  test('a coverage threshold still counts', async () => {
    const workspace = new Workspace({ ...FILES, 'src/add.js': `${FIXED_JS}export const unused = () => {}\n` })
    const check = 'node --test --experimental-test-coverage --test-coverage-functions=100'
    const { preflight } = await workspace.start({ check, excuse }, { gateOnly: true })
    expect(objections(preflight.verdict)).toBe('The check missed a coverage threshold.')
    expect((await workspace.write({ 'src/add.js': FIXED_JS }).claim()).status).toBe('pass')
  })

  test('a runner known only by its report passes alone, and never with a step after it', async () => {
    const runner = `import { add } from './src/add.js'
console.log('1..2\\nnot ok 1 - reconnects\\n' + (add(2, 3) === 5 ? '' : 'not ') + 'ok 2 - adds')
process.exit(1)`
    const workspace = new Workspace({ ...FILES, 'src/add.js': BROKEN_JS, 'runner.js': runner })
    const checks = ['node runner.js > out.tap', `node runner.js > out.tap && ${LATER_STEP}`]
    const acceptance = checks.map((check) => ({ statement: check, check, report: 'out.tap' }))
    await workspace.start({ acceptance, excuse })
    expect((await workspace.write({ 'src/add.js': FIXED_JS }).claim()).criteria).toMatchObject([
      { status: 'pass' },
      { status: 'fail', detail: expect.stringContaining('may have kept a later step from running') },
    ])
  })
})

test.each([
  ['npm test', true],
  ['npm run test -- --silent', true],
  ['cd api && CI=1 uv run python -m pytest -q', true],
  ['go test ./...', true],
  ['npm run hooked', false],
  ['npm test --workspaces', false],
  ['cd api && npm test', false],
  ['jest; tsc', false],
  ['jest | tee log', false],
  ['for each in a b; do jest $each || exit; done', false],
  ['concurrently jest tsc', false],
  ['sh -c "jest && tsc"', false],
  ['node test/all.js', false],
  ['mvn verify', false],
])('reading %s tells whether it is a runner alone: %s', (check, isAlone) => {
  const scripts = { test: 'jest', hooked: 'jest', posthooked: 'tsc' }
  expect(isRunnerAlone(check, scripts, { census: { runners: ['jest'] }, output: '' })).toBe(isAlone)
})
