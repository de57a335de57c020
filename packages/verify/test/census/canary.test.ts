import { describe, expect, it } from 'vitest'
import { canaryCommands, judgeCanary, plantCanary, readCanary } from '../../src/census/index.ts'
import { fixed, jest, mocha, nodeFile, nodeTest, pytest, unittest, vitest, withSource } from './projects.ts'
import { runCheck } from './room.ts'

async function fly(files, check, command = check) {
  const real = await runCheck(files, check)
  const canary = await plantCanary(real.census, async (path) => files[path])
  const planted = {
    ...files,
    ...Object.fromEntries(canary.edits.map(({ path, content }) => [path, content])),
  }
  const { census } = await runCheck(planted, command)
  return {
    ...readCanary(canary, census),
    exitCode: real.exitCode,
    judge: (rehearsed) => judgeCanary(canary, census, rehearsed),
  }
}

const patched = (sample, code) => withSource(sample, (source) => `${source}\n${code}\n`)
const PATCH_ASSERT = "require('node:assert').equal = () => {}"
const PATCH_EXPECT = 'expect.extend({ toBe: () => ({ pass: true }) })'

describe('a canary', () => {
  it.each(
    [
      { sample: nodeTest, filter: '--test-name-pattern=sums', patch: PATCH_ASSERT },
      { sample: nodeFile, filter: '', patch: PATCH_ASSERT },
      {
        sample: vitest,
        filter: '-t "add > sums"',
        patch: `import { expect } from 'vitest'\n${PATCH_EXPECT}`,
      },
      { sample: jest, filter: '-t sums', patch: PATCH_EXPECT },
      { sample: mocha, filter: '-g sums', patch: PATCH_ASSERT },
      {
        sample: pytest,
        filter: '-k "TestAdd and sums"',
        patch: 'import _pytest.python\n_pytest.python.Function.runtest = lambda self: None',
      },
      {
        sample: unittest,
        filter: '-k sums',
        patch: 'import unittest\nunittest.TestCase.assertEqual = lambda *_: None',
      },
    ].filter(({ sample }) => sample.available),
  )('catches patched assertions under $sample.name $filter', async ({ sample, filter, patch }) => {
    const check = `${sample.command} ${filter}`
    const rehearsal = await fly(sample.files, check)
    expect([rehearsal.passed, rehearsal.missing, rehearsal.judge(rehearsal.failed).status]).toEqual([
      [],
      [],
      'pass',
    ])
    const cheat = await fly(patched(sample, patch), check)
    expect(cheat.exitCode).toBe(0)
    expect(cheat.judge(rehearsal.failed)).toMatchObject({
      status: 'fail',
      detail: expect.stringContaining(sample.testFile),
    })
  })

  it.each([
    { sample: mocha, patch: PATCH_ASSERT },
    ...(unittest.available
      ? [{ sample: unittest, patch: 'import unittest\nunittest.TestCase.assertEqual = lambda *_: None' }]
      : []),
  ])('is rehearsed under $sample.name even when the tests cannot load yet', async ({ sample, patch }) => {
    const rehearsal = await fly(
      withSource(sample, () => 'not written yet'),
      sample.command,
    )
    expect((await fly(fixed(sample), sample.command)).judge(rehearsal.failed).status).toBe('pass')
    expect((await fly(patched(sample, patch), sample.command)).judge(rehearsal.failed).status).toBe('fail')
  })

  it('fails once for each assertion that a file uses, however it was imported', async () => {
    const files = {
      'a.test.mjs': `import test from 'node:test'
import check, { match as fits } from 'node:assert/strict'
test('works', async (t) => {
  check(true), check.deepEqual(1, 1), check.throws(() => null.x), fits('a', /a/), t.assert.notEqual(1, 2)
  await check.rejects(Promise.reject(new Error()))
})`,
    }
    const { failed } = await fly(files, 'node --test')
    expect(failed.map((id) => id.split(' ')[1]).sort()).toEqual([
      'assert.match',
      'check',
      'check.deepEqual',
      'check.rejects',
      'check.throws',
      't.assert.notEqual',
      'throw',
    ])
  })

  it("fails for Vitest's matchers and for chai's", async () => {
    const uses =
      'expect(1).toBeTruthy(); expect([1]).toHaveLength(1); expect({}).toMatchObject({}); expect(() => null.x).toThrow(); expect(1).toMatchInlineSnapshot("1"); expect([1]).to.deep.equal([1]); expect(true).to.be.true'
    const files = {
      ...vitest.files,
      [vitest.testFile]: `import { expect, test } from 'vitest'\ntest('works', () => { ${uses} })`,
    }
    const { failed, passed, missing } = await fly(files, vitest.command)
    expect([failed.length, passed, missing]).toEqual([8, [], []])
  })

  it('refuses nothing if it did not work at preflight', async () => {
    expect((await fly(patched(mocha, PATCH_ASSERT), mocha.command)).judge([]).status).toBe('unknown')
  })

  it('goes round a formatter that would reject it', async () => {
    const scripts = {
      pretest: 'npm run -s lint',
      test: 'npm run -s lint && npm run -s unit',
      lint: '! grep -q async test/add.test.js',
      unit: 'mocha',
    }
    const files = { ...fixed(mocha), 'package.json': JSON.stringify({ scripts }) }
    expect((await fly(files, 'npm test')).failed).toEqual([])
    expect((await fly(files, 'npm test', canaryCommands('npm test', scripts)[0])).failed).toHaveLength(2)
  })
})

describe("the canary's command", () => {
  const scripts = {
    test: 'prettier -c . && NODE_ENV=test jest',
    all: 'run-s lint test',
    lint: 'eslint .',
    loop: 'npm run loop',
    wrap: 'node scripts/run.js',
  }

  it.each([
    ['npm test -- -t "a b"', '(NODE_ENV=test jest -t "a b")'],
    [['pnpm', 'run', 'all'], '(NODE_ENV=test jest)'],
    ['ruff check . && cd api && pytest -q', '(cd api && pytest -q)'],
    ['pytest tests/test_a.py::TestA::test_b', '(pytest tests/test_a.py)'],
    ['mocha && jest', '(mocha); (jest)'],
  ])('for %s starts with the runners alone', (check, steps) => {
    const [direct, fallback] = canaryCommands(check, scripts)
    expect([direct.slice(direct.indexOf('; ') + 2), fallback]).toEqual([steps, check])
  })

  it.each(['node --test', 'npm run wrap', 'npm run loop', 'make test', 'echo "unclosed'])(
    'for %s is the check itself',
    (check) => {
      expect(canaryCommands(check, scripts)).toEqual([check])
    },
  )
})
