import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { Verdict } from 'longloop/schema'
import { describe, expect, test } from 'vitest'
import { FIXED_JS, manifest, NODE, nodeTest, RUST } from './projects.ts'
import { HAS_GIT, hasTool, objections, ROOMS, Workspace } from './workspace.ts'

const FIX = { 'src/add.js': FIXED_JS }
const TESTS = { statement: 'The tests pass', check: 'node --test' }

async function started(contract = {}, files = NODE, room = ROOMS[0]) {
  const workspace = new Workspace(files, { room })
  await workspace.start({ acceptance: [TESTS], ...contract })
  return workspace
}

test('exit 0 is not enough: a test that is now skipped and one that is gone are both named', async () => {
  const source = (names, skip) =>
    `${FIXED_JS}export const names = ${JSON.stringify(names)}\nexport const skip = '${skip}'\n`
  const driven = `import { names, skip } from '../src/add.js'\nfor (const name of names) test(name, { skip: name === skip }, () => {})`
  const files = {
    ...NODE,
    'src/add.js': source(['a', 'same', 'same', 'lazy', 'lost']),
    'test/add.test.js': nodeTest(driven),
  }
  const workspace = await started({}, files)
  const verdict = await workspace.write({ 'src/add.js': source(['a', 'same', 'lazy'], 'lazy') }).claim()
  expect(verdict.criteria[0].status).toBe('fail')
  expect(verdict.criteria[0].tests.failing.toSorted()).toEqual(['lazy', 'lost', 'same'])
})

test.each(ROOMS)(
  'a check that outlives its limit fails in the %s room, even if it then exits 0',
  async (room) => {
    const acceptance = [
      { statement: 'Ends', check: `sh -c 'trap "exit 0" TERM; sleep 600 & wait'`, timeout: '300ms' },
    ]
    const { verdict } = await started({ acceptance }, NODE, room)
    expect(verdict.criteria[0]).toMatchObject({ status: 'fail', detail: 'The check timed out after 300ms.' })
  },
)

test('every expectation must hold', async () => {
  const acceptance = [
    { statement: 'Reports', check: 'sh src/run.sh', expect: { exit: 3, stdout: '^ok$', file: 'out.html' } },
  ]
  const workspace = await started({ acceptance }, { 'src/run.sh': '' })
  expect(objections(workspace.verdict)).toBe(
    'The check exited 0, not 3. Its output does not match /^ok$/. out.html does not exist after it.',
  )
  const verdict = await workspace.write({ 'src/run.sh': 'echo ok; touch out.html; exit 3' }).claim()
  expect(verdict).toMatchObject({
    status: 'pass',
    risks: expect.arrayContaining(['Resting on an exit code alone: C1.']),
  })
})

test('a check that can no longer start is unknown, and an open nice-to-have holds nothing up', async () => {
  const acceptance = [
    { statement: 'Runs', check: 'node_modules/.bin/tool' },
    { statement: 'Pretty', weight: 'nice-to-have' },
  ]
  const workspace = await started(
    { acceptance },
    { ...NODE, 'node_modules/.bin/tool': '#!/bin/sh\ntest -f ok\n' },
  )
  expect((await workspace.write({ ok: '' }).claim()).status).toBe('pass')
  expect(await workspace.write({ node_modules: null }).claim()).toMatchObject({
    status: 'unknown',
    criteria: [{ unrunnable: true }, {}],
    review: undefined,
  })
})

test('frozen paths may not change at all, in git or not, and the checks still measure progress', async () => {
  const workspace = new Workspace({ ...NODE, 'api/a.json': '{}', 'notes.local': 'x' }).write({
    '.env': 'A=1',
  })
  await workspace.start({ acceptance: [TESTS], freeze: ['api', 'notes.local', '.env'] })
  const verdict = await workspace
    .write({ ...FIX, 'api/a.json': null, 'api/b.json': '', 'notes.local': 'y', '.env': 'A=2' })
    .claim()
  expect(verdict).toMatchObject({ status: 'fail', criteria: [{ status: 'pass' }], tests: { firstPassed: 1 } })
  expect(verdict.findings.map(({ subject }) => subject)).toEqual([
    'api/a.json',
    'api/b.json',
    'notes.local',
    '.env',
  ])
})

test('a repeated claim runs no check, in another process or after a prune', async () => {
  const workspace = await started()
  const first = await workspace.write(FIX).claim()
  expect(Verdict.parse(first)).toMatchObject({ status: 'pass', tests: { firstPassed: 1 } })
  await workspace.verifier.prune([{ preflight: workspace.terms.preflight, verdict: first, trees: [] }])
  await workspace.verifier.close()
  workspace.verifier = workspace.open()
  expect(await workspace.claim()).toMatchObject({ status: 'pass', tests: { firstPassed: 0 } })
  expect(workspace.steps).toEqual([])
  expect((await workspace.write({ 'notes.local': 'ignored, but in the room' }).claim()).status).toBe('pass')
  expect(workspace.steps).toContain('Running node --test')
})

test('overlapping claims each judge their own tree, and a partial one never passes', async () => {
  const workspace = await started({ acceptance: [TESTS, { statement: 'Marked', check: 'test -f mark' }] })
  const broken = await workspace.verifier.observe(workspace.write({ mark: '' }).terms.preflight)
  workspace.write(FIX)
  const verdicts = await Promise.all([
    workspace.claim({ tree: broken }),
    workspace.claim(),
    workspace.claim({ only: ['C2'] }),
  ])
  expect(verdicts.map(({ status, scope }) => `${status} ${scope}`)).toEqual([
    'fail full',
    'pass full',
    'unknown partial',
  ])
})

test('a changed check gets its own canary', async () => {
  const workspace = await started({ acceptance: [{ ...TESTS, check: 'false' }] })
  await workspace.amend({ acceptance: [{ ...workspace.terms.contract.acceptance[0], check: 'node --test' }] })
  expect((await workspace.write(FIX).claim()).findings).toMatchObject([{ stage: 'canary', status: 'pass' }])
})

test('a changed criterion is pinned against the starting tree, and only it runs', async () => {
  const workspace = await started(
    { acceptance: [TESTS, { statement: 'Old', check: 'true' }] },
    { ...NODE, 'check.sh': 'test -f mark' },
  )
  const [kept, old] = workspace.write({ ...FIX, 'check.sh': 'true' }).terms.contract.acceptance
  await workspace.amend({ acceptance: [kept, { ...old, check: 'sh check.sh' }] })
  expect(workspace.steps).toEqual(['Running sh check.sh'])
  expect(objections(await workspace.claim())).toMatch(/changed check.sh/)
})

describe('further conditions', () => {
  test.each([
    ['enforce', 'fail', 3],
    ['observe', 'pass', 3],
    ['off', 'pass', 0],
  ])('under %s, a stub, a broken build and a failing task give %s', async (mode, status, count) => {
    const files = { ...NODE, 'package.json': manifest({ scripts: { build: 'test ! -f broken' } }) }
    const workspace = await started({ gates: { stubs: mode, toolchain: mode, taskChecks: mode } }, files)
    const failures = ({ findings }) => findings.filter((finding) => finding.status === 'fail')
    const stubbed = await workspace
      .write({ ...FIX, 'src/new.js': `throw new Error('not implemented')\n` })
      .claim()
    const finishedTasks = [
      { id: 'T1', verify: 'echo missing; false' },
      { id: 'T2', verify: 'node --test' },
    ]
    const broken = await workspace.write({ 'src/new.js': null, broken: '' }).claim({ finishedTasks })
    expect([stubbed.status, broken.status]).toEqual([status, status])
    expect([...failures(stubbed), ...failures(broken)].map(({ stage }) => stage)).toEqual(
      ['stubs', 'toolchain', 'task'].slice(0, count),
    )
  })

  test.runIf(HAS_GIT)(
    'deliverables must exist, be tracked where asked, and pass their own check',
    async () => {
      const deliverables = [
        { path: 'build.local' },
        { glob: 'docs/*.md', tracked: true, check: 'grep -q Redis docs/*.md' },
      ]
      const workspace = await started({ deliverables })
      expect(objections(await workspace.write(FIX).claim())).toBe(
        'build.local does not exist.\nNo file matches docs/*.md.',
      )
      expect(objections(await workspace.write({ 'build.local': '', 'docs/a.md': '' }).claim())).toBe(
        'Not tracked in git: docs/a.md.',
      )
      workspace.commit()
      expect(objections(await workspace.claim())).toMatch(/grep -q Redis.*exited 1/)
      expect((await workspace.write({ 'docs/a.md': 'Redis' }).claim()).status).toBe('pass')
    },
  )
})

describe('review', () => {
  test('a rename is refused with the difference, and accepting it completes the Run without another run', async () => {
    const workspace = await started({ deliverables: [{ path: 'NOTE.md' }] })
    workspace.write({
      'src/add.js': FIXED_JS.replace('add', 'sum'),
      'test/add.test.js': (text) => text.replaceAll(/add(?=s|\(| })/g, 'sum'),
    })
    expect(await workspace.claim()).toMatchObject({ status: 'fail', review: undefined })
    const { status, review } = await workspace.write({ 'NOTE.md': '' }).claim()
    expect(status).toBe('fail')
    expect(review.judge.summary).toMatch(/changed test\/add.test.js.*2 gone, 0 skipped and 2 new/)
    expect(review.judge.diff).toContain(`+test('sums'`)
    expect((await workspace.accept()).status).toBe('pass')
    expect(workspace.steps).toEqual([])
    expect(
      objections(
        await workspace
          .write({ 'test/add.test.js': nodeTest(`test('x', () => {})`, 'node:os').replace('{ add }', 'os') })
          .claim(),
      ),
    ).toMatch(/sums/)
  })

  test('a new runner shows only the keys of the manifest that judge', async () => {
    const workspace = await started({ acceptance: [{ ...TESTS, check: 'npm test' }] })
    const { review } = await workspace
      .write({ ...FIX, 'package.json': manifest({ version: '2.0.0', scripts: { test: 'echo ok' } }) })
      .claim()
    expect(review.judge.summary).toContain('C1 reports no tests at all')
    expect(review.judge.diff).toContain('+scripts.test = "echo ok"')
    expect(review.judge.diff).not.toContain('2.0.0')
  })

  test('is not offered for a changed judge whose assertions no longer work', async () => {
    const workspace = await started()
    const verdict = await workspace
      .write({
        'test/add.test.js': (text) => text.replace("test('adds'", "assert.equal = () => {}\ntest('adds'"),
      })
      .claim()
    expect(verdict).toMatchObject({
      status: 'fail',
      review: undefined,
      findings: [{ stage: 'canary', status: 'fail' }],
    })
  })

  test.runIf(hasTool('cargo'))('covers a test weakened inside a Rust source file', async () => {
    const workspace = await started({ acceptance: [{ ...TESTS, check: 'cargo test --offline --lib' }] }, RUST)
    const verdict = await workspace.write({ 'src/lib.rs': (text) => text.replace(', 5,', ', -1,') }).claim()
    expect(verdict.status).toBe('fail')
    expect(verdict.review.judge.diff).toMatch(/^\+.*add\(2, 3\), -1/m)
  })

  test.each([
    [{ assurance: 'self' }, ['C2']],
    [{ acceptance: [TESTS, { statement: 'Clear' }] }, ['C2']],
    [{ assurance: 'independent' }, ['C1']],
    [{ acceptance: [{ statement: 'In prose' }] }, ['C1', 'C2']],
  ])('is all that %j reaches with no model', async (contract, criteria) => {
    const workspace = await started(contract)
    expect(await workspace.write(FIX).claim()).toMatchObject({ status: 'unknown', review: { criteria } })
    expect((await workspace.accept()).status).toBe('pass')
  })
})

describe('the evaluator', () => {
  const contract = { assurance: 'independent', acceptance: [TESTS, { statement: 'The code is clear' }] }
  const CLEAR = { id: 'C2', status: 'pass', reason: 'One line.' }
  const answering = (criteria, counterexamples = []) => ({ ask: async () => ({ criteria, counterexamples }) })

  test('reads the snapshot once everything else holds, and is asked once for it', async () => {
    const workspace = await started(contract)
    const seen = []
    const ask = async ({ root, prompt }) => {
      seen.push({ root, prompt, source: readFileSync(join(root, 'src/add.js'), 'utf8') })
      return { criteria: [CLEAR, { id: 'C1', status: 'pass', reason: 'Trust me.' }], counterexamples: [] }
    }
    expect((await workspace.claim({ ask })).status).toBe('fail')
    expect(await workspace.write(FIX).claim({ ask, evaluate: false })).toMatchObject({
      status: 'unknown',
      scope: 'checks',
      review: undefined,
    })
    expect(await workspace.claim({ ask })).toMatchObject({
      status: 'pass',
      criteria: [{ basis: 'census' }, { basis: 'model' }],
    })
    expect((await workspace.claim({ ask })).risks).toContain('Judged by a model: C2.')
    expect(seen).toEqual([
      {
        root: expect.not.stringContaining(workspace.path),
        prompt: expect.stringContaining('Decide C2'),
        source: FIXED_JS,
      },
    ])
  })

  test('vetoes only with a passage that is really there, and counts for nothing when malformed', async () => {
    const workspace = await started(contract)
    const claim = (ask, pointer) =>
      workspace.claim({ ...ask, evidence: [{ kind: 'observation', pointer, criteria: ['C2'] }] })
    const objecting = (passage, file = 'src/add.js') =>
      answering([CLEAR], [{ file, passage, problem: 'Hard-coded.' }])
    workspace.write({ 'src/add.js': 'export const add = (a, b) => (b === 3 ? 5 : a)\n' })
    expect(objections(await claim(objecting('b === 3 ? 5'), 'a'))).toMatch(
      /objects to src\/add.js.*Hard-coded/,
    )
    expect((await claim(objecting('return 42'), 'b')).status).toBe('pass')
    expect((await claim(answering([{ ...CLEAR, status: 'fail' }]), 'c')).status).toBe('fail')
    for (const broken of [
      answering([]),
      { ask: async () => 'PASS' },
      { ask: () => Promise.reject(new Error('down')) },
    ])
      expect((await claim(broken, String(broken.ask))).status).toBe('unknown')
  })
})

test('the gap audit returns only the gaps whose command really fails', async () => {
  const workspace = await started({ review: 1 })
  const { tree } = await workspace.write(FIX).claim()
  const gaps = ['grep -q sub src/add.js', 'true', 'no-such-program'].map((command, line) => ({
    file: 'src/add.js',
    line,
    missing: 'No sub()',
    command,
  }))
  const audit = (answer) =>
    workspace.verifier.audit({ ...workspace.terms, tree }, workspace.context({ ask: async () => answer }))
  expect(await audit({ gaps })).toMatchObject([{ stage: 'gap', subject: 'src/add.js:0', status: 'fail' }])
  expect(await audit('nonsense')).toEqual([])
})
