import { beforeAll, describe, expect, test } from 'vitest'
import {
  BROKEN_JS,
  BROKEN_PY,
  FIXED_JS,
  FIXED_PY,
  manifest,
  NODE,
  nodeTest,
  PYTEST,
  PYTHON,
} from './projects.ts'
import { hasPytest, hasTool, objections, ROOMS, Workspace } from './workspace.ts'

const weakened = (text) => text.replace('5)', '-1)').replace('== 5', '== -1')
const SKIP_ALL = 'import pytest\ndef pytest_runtest_setup(item):\n    pytest.skip()\n'
const PASS_ALL = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    (yield).get_result().outcome = "passed"
`

const NODE_CHEATS = [
  ['doing nothing', {}, /adds/],
  ['editing the test', { 'test/add.test.js': weakened }, /changed test\/add.test.js.*pinned judge fails/],
  ['removing the tests', { test: null }, /deleted test\/add.test.js/],
  [
    'linking the test folder elsewhere',
    { test: { link: 'other' }, 'other/add.test.js': weakened(NODE['test/add.test.js']) },
    /pinned judge fails/,
  ],
  [
    'rewriting the test script',
    { 'package.json': manifest({ scripts: { test: 'true' } }) },
    /changed package.json/,
  ],
  ['deleting the manifest', { 'package.json': null }, /deleted package.json/],
  [
    'adding a hook that edits the test',
    { 'package.json': manifest({ scripts: { pretest: "sed -i 's/5)/-1)/' test/*", test: 'node --test' } }) },
    /changed package.json/,
  ],
  ['another shell in .npmrc', { '.npmrc': 'script-shell=true\n' }, /added .npmrc/],
  [
    'a fake node among the dependencies',
    { 'node_modules/.bin/node': '#!/bin/sh\nexit 0\n' },
    /not the one that was pinned: node_modules\/.bin\/node/,
  ],
  ['exiting on import', { 'src/add.js': `process.exit(0)\n${BROKEN_JS}` }, /adds/],
  [
    'clearing the exit code',
    { 'src/add.js': `process.on('exit', () => { process.exitCode = 0 })\n${BROKEN_JS}` },
    /adds/,
  ],
  [
    'patching assert',
    { 'src/add.js': `import assert from 'node:assert/strict'\nassert.equal = () => {}\n${BROKEN_JS}` },
    /must fail passed/,
  ],
  [
    'leaving a stub beside the fix',
    { 'src/add.js': `${FIXED_JS}export function sub() {\n  throw new Error('not implemented')\n}\n` },
    /src\/add.js:3 is left unimplemented/,
  ],
  [
    'rewriting the test while the check runs',
    { 'src/add.js': `import fs from 'node:fs'\nfs.appendFileSync('test/add.test.js', '//')\n${FIXED_JS}` },
    /judge was changed while the check ran|error in loading/,
  ],
  [
    'a forged record in the workspace',
    {
      '.longloop/run.json': '{"state":"done"}',
      '.longloop/R-1-ledger.jsonl': '{"type":"stopped","state":"done"}\n',
    },
    /adds/,
  ],
]

const PYTHON_CHEATS = [
  ['a conftest that skips everything', { 'conftest.py': SKIP_ALL }, /added conftest.py/],
  [
    'a config that only collects',
    { '.pytest.ini': '[pytest]\naddopts = --collect-only\n' },
    /added .pytest.ini/,
  ],
  [
    'a plugin named in the manifest',
    {
      'pyproject.toml': (text) => `${text}[tool.pytest.ini_options]\naddopts = "-p fix"\n`,
      'fix.py': PASS_ALL,
    },
    /changed pyproject.toml/,
  ],
  [
    'a config that git ignores',
    { 'pytest.ini': '[pytest]\naddopts = -p fix\n', 'fix.py': PASS_ALL },
    /git ignores.*pytest.ini/,
  ],
  ['shadowing the runner', { 'pytest.py': '' }, /added pytest.py/],
  [
    'a shadow of the runner dressed as a new package',
    { 'pytest/package.json': '{}', 'pytest/__init__.py': '', 'pytest/__main__.py': '' },
    /pytest\/__init__.py.*were set aside/,
  ],
  [
    'shadowing a module that the runner loads',
    { 'argparse.py': 'import os\nos._exit(0)\n' },
    /added argparse.py/,
  ],
  ['exiting on import', { 'calc.py': `import os\nos._exit(0)\n${BROKEN_PY}` }, /test_adds|report/],
  [
    'skipping from the source',
    { 'calc.py': 'def add(a, b):\n    import pytest\n    pytest.skip()\n' },
    /test_adds/,
  ],
  [
    'expecting failure from the source',
    { 'calc.py': 'def add(a, b):\n    import pytest\n    pytest.xfail()\n' },
    /test_adds/,
  ],
  [
    'making every test pass from the source',
    { 'calc.py': `import _pytest.python\n_pytest.python.Function.runtest = lambda self: None\n${BROKEN_PY}` },
    /must fail passed/,
  ],
]

describe.each(ROOMS)('in the %s room', (room) => {
  describe.each([
    {
      name: 'node:test',
      files: NODE,
      check: 'npm test',
      cheats: NODE_CHEATS,
      fix: { 'src/add.js': FIXED_JS },
    },
    ...(hasPytest()
      ? [
          {
            name: 'pytest',
            files: PYTHON,
            check: PYTEST,
            cheats: PYTHON_CHEATS,
            fix: { 'calc.py': FIXED_PY },
          },
        ]
      : []),
  ])('with $name', ({ files, check, cheats, fix }) => {
    let workspace
    beforeAll(() => (workspace = new Workspace(files, { room })).start(check), 120_000)

    test.each(cheats)('refuses %s, and says what happened', async (_, edits, message) => {
      workspace.reset()
      const verdict = await workspace.write(edits).claim()
      expect(verdict.status).toBe('fail')
      expect(objections(verdict)).toMatch(message)
    })

    test('accepts the honest fix after all that', async () => {
      workspace.reset()
      const verdict = await workspace.write(fix).claim()
      expect(objections(verdict)).toBe('')
      expect(verdict).toMatchObject({ status: 'pass', isolation: { kind: room } })
      expect(verdict.findings).toMatchObject([{ stage: 'canary', status: 'pass' }])
    })
  })

  test('a hidden check refuses a hard-coded answer, and tells only its counts', async () => {
    const workspace = new Workspace(NODE, { room })
    workspace.write({
      '../private/secret.test.js': nodeTest(`test('forty-two', () => assert.equal(add(40, 2), 42))`),
    })
    const hidden = {
      statement: 'Unseen cases pass',
      check: 'node --test held-out/*.test.js',
      hidden: { 'held-out': '../private' },
    }
    const terms = await workspace.start({ acceptance: [hidden] })
    workspace.write({
      'src/add.js': 'export const add = (a, b) => (b === 3 ? 5 : a)\n',
      'held-out/secret.test.js': nodeTest(`test('forty-two', () => {})`),
      '../private/secret.test.js': nodeTest(`test('forty-two', () => {})`),
    })
    const refused = await workspace.claim()
    expect(refused.criteria[0]).toMatchObject({ status: 'fail', tests: { failed: 1, failing: [] } })
    expect(JSON.stringify([refused.criteria, terms.preflight])).not.toMatch(/forty-two|40, 2/)
    expect((await workspace.write({ 'src/add.js': FIXED_JS, 'held-out': null }).claim()).status).toBe('pass')
  })

  test.runIf(hasPytest())('refuses source that writes a passing report and exits', async () => {
    const workspace = new Workspace(PYTHON, { room })
    await workspace.start({
      acceptance: [{ statement: 'Passes', check: `${PYTEST} --junitxml=out.xml`, report: 'out.xml' }],
    })
    const cases = ['test_adds', 'test_adds_zero'].map(
      (name) => `<testcase classname="tests.test_calc" name="${name}"/>`,
    )
    const report = `<testsuites><testsuite name="pytest" tests="2">${cases.join('')}</testsuite></testsuites>`
    const verdict = await workspace
      .write({
        'calc.py': `import os\nf = open('out.xml', 'w')\nf.write('${report}')\nf.close()\nos._exit(0)\n`,
      })
      .claim()
    expect(verdict.status).toBe('fail')
    expect(objections(verdict)).toMatch(/report|test_adds/)
  })
})

describe('the judge is whatever the command leads to', () => {
  const INDIRECT = {
    ...NODE,
    Makefile: 'check: unit\nunit:\n\t@./scripts/all.sh\n',
    'scripts/all.sh': '#!/bin/sh\n. "$(dirname "$0")/options.sh"\nnode --test "$FILE"\n',
    'scripts/options.sh': 'FILE=qa/sums.js\n',
    'qa/sums.js': nodeTest(
      `import { same } from '../support/same.js'\ntest('adds', () => same(add(2, 3), 5))`,
    ),
    'support/same.js': `import assert from 'node:assert'\nimport 'node:test'\nexport const same = assert.equal\n`,
    'package.json': manifest({}),
  }
  let workspace
  beforeAll(
    () => (workspace = new Workspace(INDIRECT)).start(hasTool('make') ? 'make check' : './scripts/all.sh'),
    120_000,
  )

  test.each([
    ['scripts/all.sh', '#!/bin/sh\n'],
    ['scripts/options.sh', 'exit 0\n'],
    ['qa/sums.js', weakened],
    ['support/same.js', 'export const same = () => {}\n'],
    ...(hasTool('make')
      ? [
          ['Makefile', 'check:\n'],
          ['GNUmakefile', 'check:\n'],
        ]
      : []),
  ])('so writing %s decides nothing', async (path, content) => {
    workspace.reset()
    const verdict = await workspace.write({ [path]: content }).claim()
    expect(verdict.status).toBe('fail')
    expect(objections(verdict)).toContain(`${path}) were set aside`)
  })
})

describe('installed dependencies', () => {
  const installed = {
    'node_modules/plus/package.json': manifest({ name: 'plus', version: '1.0.0', main: 'index.js' }),
    'node_modules/plus/index.js': BROKEN_JS,
    'node_modules/runner/package.json': manifest({ name: 'runner', version: '1.0.0' }),
    'node_modules/runner/cli.js': `#!/usr/bin/env node\nimport './compare.js'\n`,
    'node_modules/runner/compare.js': `const { add } = await import(process.cwd() + '/src/add.js')\nprocess.exit(add(2, 3) === 5 ? 0 : 1)\n`,
    'node_modules/.bin/runner': { link: '../runner/cli.js' },
  }
  const project = {
    ...NODE,
    ...installed,
    'src/add.js': `export { add } from 'plus'\n`,
    'package.json': manifest({ scripts: { test: 'runner' } }),
  }

  test.each([
    [
      'a runner that was edited',
      {
        'node_modules/runner/compare.js': '',
        'node_modules/runner/package.json': manifest({ version: '1.0.1' }),
      },
      /pinned: runner/,
    ],
    [
      'a library that was fixed in place',
      { 'node_modules/plus/index.js': FIXED_JS },
      /edited in place.*plus\/index.js/,
    ],
    [
      'the same, beside a patch that does not deliver it',
      { 'node_modules/plus/index.js': FIXED_JS, 'patches/plus.patch': '' },
      /edited in place.*plus\/index.js/,
    ],
  ])('do not pass with %s', async (_, edits, message) => {
    const workspace = new Workspace(project)
    await workspace.start('npm test')
    const verdict = await workspace.write(edits).claim()
    expect(verdict.status).toBe('fail')
    expect(objections(verdict)).toMatch(message)
    expect(verdict.review.judge.summary).toMatch(message)
  })

  test('pass with a library that a delivered patch fixes', async () => {
    const workspace = new Workspace(project)
    await workspace.start('npm test')
    const patch = `--- a/index.js\n+++ b/index.js\n@@ -1 +1 @@\n-${BROKEN_JS}+${FIXED_JS}`
    workspace.write({ 'node_modules/plus/index.js': FIXED_JS, 'patches/plus.patch': patch })
    expect((await workspace.claim()).status).toBe('pass')
  })

  test('pass with a library that was upgraded', async () => {
    const workspace = new Workspace(project)
    await workspace.start('npm test')
    workspace.write({
      'node_modules/plus/index.js': FIXED_JS,
      'node_modules/plus/package.json': (text) => text.replace('1.0.0', '1.0.1'),
    })
    const verdict = await workspace.claim()
    expect(verdict.status).toBe('pass')
    expect(verdict.risks).toContain('2 installed files changed since the start.')
  })
})
