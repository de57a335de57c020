import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { makeScratch, removeScratch, until, writeFiles } from '@longloop/fixtures'
import { GOLDEN_FOLDER } from '@longloop/fixtures/golden'
import { record, sampleRun, sampleVerdict } from '@longloop/fixtures/sample-run'
import { liveSession } from 'longloop/dsh/live-session'
import { fold } from 'longloop/run'
import { readJournal } from 'longloop/store'
import { describe, expect, onTestFinished, test } from 'vitest'
import { ConsoleBackend } from '../src/console/backend.ts'
import { ConsoleConfig } from '../src/console/config.ts'
import { historyOf } from '../src/console/history.ts'
import { headlineOf, runViewOf } from '../src/console/run-view.ts'

function doneRun({ basis = 'census', reason = 'verified', workspace = '/project' } = {}) {
  const criteria = [{ id: 'C1', status: 'pass', basis, detail: '' }]
  const run = sampleRun({ workspace })
  record(run, { type: 'verified', trigger: 'claim', verdict: sampleVerdict('0', 'pass', { criteria }) })
  return record(run, { type: 'moved', to: 'done', reason })
}

function longRun(rounds) {
  const run = sampleRun()
  for (let round = 1; round <= rounds; round++) {
    record(run, { type: 'round-admitted', round })
    record(run, { type: 'tree-changed', tree: `${round}`, count: 1, paths: ['a.js'], outOfScope: [] })
    const stall = round === 7 ? 1 : 0
    record(run, { type: 'decided', decision: { kind: 'assess', stall, effect: 'hold', why: 'Assessed.' } })
  }
  return run
}

describe('what a result is worth', () => {
  test.each([
    [{}, false, 'proven'],
    [{ basis: 'exit-code' }, false, 'proven'],
    [{ basis: 'model' }, false, 'model-judged'],
    [{ basis: 'person', reason: 'accepted' }, false, 'accepted'],
    [{}, true, 'stale'],
    [{ basis: 'model' }, true, 'stale'],
  ])('a pass on %j, stale: %s, is %s', (how, stale, worth) => {
    expect(headlineOf(doneRun(how), stale)).toMatchObject({ trust: worth, standings: [worth] })
  })

  test('a pass from before an amendment is stale', () => {
    const run = record(sampleRun(), {
      type: 'verified',
      trigger: 'round',
      verdict: sampleVerdict('0', 'pass'),
    })
    const { contract, preflight } = run
    record(run, { type: 'amended', changes: ['changed C1'], contract, accepted: [], preflight })
    expect(headlineOf(run, false).standings).not.toContain('proven')
  })

  test.each([
    [{ enforced: true }, { trust: 'objected', standings: ['objected'] }],
    [{ enforced: false }, { trust: 'unproven', standings: ['proven'] }],
  ])('passing checks under a failed condition that is %j show as %j', (how, shown) => {
    const findings = [
      { stage: 'evaluator', subject: 'sum.js', status: 'fail', detail: 'Hard-coded.', ...how },
    ]
    const verdict = sampleVerdict('0', 'pass', { status: how.enforced ? 'fail' : 'pass', findings })
    expect(
      headlineOf(record(sampleRun(), { type: 'verified', trigger: 'claim', verdict }), false),
    ).toMatchObject(shown)
  })

  test('a finished plan is no proof', () => {
    const tasks = [
      { id: 'T1', title: 'Fix', status: 'done', addresses: ['C1'], dependsOn: [], writeScope: [] },
    ]
    expect(headlineOf(record(sampleRun(), { type: 'planned', tasks }), false).trust).toBe('plan-only')
  })
})

test('a draft says what confirming it would allow', () => {
  const run = { ...sampleRun({ contract: { env: ['TOKEN'], network: true } }), state: 'draft' }
  expect(headlineOf(run, false).draft).toMatchObject({
    checks: ['npm test'],
    allowances: ['env: TOKEN', 'network: true'],
  })
})

test('the view of 1,000 rounds is no larger than that of 50, and still marks a lone escalation', () => {
  const [short, long] = [50, 1000].map((rounds) =>
    runViewOf(longRun(rounds), false, { moments: 20, rounds: 5 }),
  )
  expect(JSON.stringify(long).length).toBeLessThan(JSON.stringify(short).length * 1.1)
  expect(long.chart.filter(({ escalation }) => escalation).map(({ round }) => round)).toEqual([20])
  expect(long.rounds).toMatchObject({ total: 1000, items: { 0: { number: 1000 } } })
})

test('the chart carries the tests passing through rounds that changed nothing', () => {
  const run = fold(readJournal(join(GOLDEN_FOLDER, 'v1-stalled.jsonl')))
  const { chart } = runViewOf(run, false, { moments: 1, rounds: 1 })
  expect(chart.length).toBeGreaterThan(2)
  expect(new Set(chart.map(({ tests }) => tests))).toEqual(new Set([run.verdict.tests.passed]))
})

test.each(readdirSync(GOLDEN_FOLDER).filter((file) => file.endsWith('.jsonl')))(
  'every moment of %s has a code to translate it by',
  (file) => {
    const { moments } = fold(readJournal(join(GOLDEN_FOLDER, file)))
    expect(moments.filter(({ kind, phrase }) => kind !== 'noticed' && !phrase)).toEqual([])
  },
)

test("the Agents view has the host's team board only for a session that is on it", async () => {
  const agentOf = (id) => ({ id, session: { header: { cwd: '/project' } } })
  const member = { name: 'lead', role: 'lead', status: 'running' }
  const task = { id: 'task-1', subject: 'Port the parser', status: 'pending', ownerName: 'lead' }
  const services = {
    agents: { get: agentOf },
    tools: { get() {} },
    agentTeams: {
      tryMembership: ({ id }) => (id === 'member' ? {} : undefined),
      listMembers: () => [{ ...member, diagnostics: ['private'] }],
      listTasks: () => [{ ...task, description: 'private' }],
    },
  }
  const sessionOf = (id) => liveSession({ get: (name) => services[name] }, id)
  const backend = new ConsoleBackend({ find() {} }, sessionOf, ConsoleConfig.parse({}))
  const teamOf = async (session) => (await backend.handle({ op: 'agents', session })).value.view.team
  expect(await teamOf('member')).toEqual({ members: [member], tasks: [task] })
  expect(await teamOf('outsider')).toBeUndefined()
})

test('the history names a Run whose journal cannot be read', () => {
  const control = { damaged: () => ['R-broken'], list: () => [doneRun()] }
  expect(historyOf(control, '/project')).toMatchObject({ runs: { total: 1 }, damaged: ['R-broken'] })
})

describe('polling', () => {
  function watched(config = {}) {
    const workspace = writeFiles(makeScratch(), { 'src/deep/a.js': 'one' })
    const run = doneRun({ workspace })
    const tree = { digest: '0', walks: 0 }
    async function currentTree() {
      tree.walks++
      if (!tree.digest) throw new Error('Cannot read the workspace')
      return tree.digest
    }
    const control = { find: () => run, attempt() {}, currentTree }
    const backend = new ConsoleBackend(
      control,
      () => ({ workspace, canWork: true }),
      ConsoleConfig.parse(config),
    )
    onTestFinished(() => backend.close().then(() => removeScratch(workspace)))
    const glance = async (since) => (await backend.handle({ op: 'glance', session: 's', since })).value
    const edit = () => {
      tree.digest = '1'
      writeFileSync(join(workspace, 'src/deep/a.js'), 'two')
    }
    return { run, tree, glance, edit, isStale: async () => (await glance()).view.run.trust === 'stale' }
  }

  test('is tiny and walks no tree while nothing changes, yet notices an edit in a deep folder', async () => {
    const { tree, glance, edit, isStale } = watched({ recheckMs: 3_600_000 })
    // The watcher asks for one more walk when it is ready.
    await until(async () => (await glance()) && tree.walks === 2)
    const { revision } = await glance()
    for (let poll = 0; poll < 20; poll++)
      expect(await sleep(10).then(() => glance(revision))).toEqual({ revision })
    expect(tree.walks).toBe(2)
    edit()
    expect(await until(isStale)).toBe(true)
  })

  test('has a new pulse after a journal entry or an edit that the headline does not show', async () => {
    const { run, tree, glance, edit } = watched({ recheckMs: 3_600_000 })
    const pulse = async () => (await glance()).view.pulse
    await until(async () => (await glance()) && tree.walks === 2)
    const first = await pulse()
    record(run, { type: 'noticed', text: 'Something.' }, run.updatedAt)
    const second = await pulse()
    expect(second).not.toBe(first)
    edit()
    await until(async () => (await pulse()) !== second)
  })

  test('notices an edit beyond the folders that it can watch', async () => {
    const { tree, glance, edit, isStale } = watched({ watchedFolders: 1, lookMs: 50, recheckMs: 3_600_000 })
    await until(async () => (await glance()) && tree.walks > 2)
    edit()
    expect(await until(isStale)).toBe(true)
  })

  test('shows no proof for a workspace that it cannot read', async () => {
    const { tree, isStale } = watched()
    tree.digest = undefined
    expect(await isStale()).toBe(true)
  })
})
