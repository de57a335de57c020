import { record, sampleRun, sampleVerdict } from '@longloop/fixtures/sample-run'
import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { decide } from '../src/index.ts'
import { simulate } from './simulate.ts'

const claim = { type: 'claimed', summary: 'Done', evidenceIds: [] }
const blocker = (kind, text = 'The API is down') => ({
  type: 'blocker-reported',
  blocker: { kind, blocker: text, attempted: ['x'] },
})
const plan = (status) => ({
  type: 'planned',
  tasks: [{ id: 'T1', title: 'Fix', status, addresses: ['C1'], dependsOn: [], writeScope: [] }],
})
const kinds = ({ decisions }) => decisions.map(({ kind }) => kind)
const passesAt = (good) => (tree) => sampleVerdict(tree, tree === good ? 'pass' : 'fail')

describe('the stall count', () => {
  test.each([
    ['only talks', () => ({ facts: { toolCalls: 0 } }), [1, 3, 5]],
    ['loops', () => ({ facts: { pattern: 'it looped' } }), [1, 2, 3, 4, 5]],
    ['flips between two edits', (n) => ({ tree: n % 2 ? 'a' : 'b' }), [0, 0, 1, 2, 3, 4, 5]],
    ['touches a junk file', (n) => ({ tree: `f${n}` }), [0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5]],
    [
      'repeats a blocker',
      (n) => ({ events: [blocker('blocker', `The API is down (try ${n})`)] }),
      [1, 2, 3, 4, 5],
    ],
  ])('of an agent that %s climbs to a block, by way of a fresh agent', (_, agent, stalls) => {
    const result = simulate(sampleRun(), { agent })
    expect(result.stalls).toEqual(stalls)
    expect(result.stop).toMatchObject({ state: 'blocked', reason: 'stalled' })
    expect(kinds(result)).toContain('go-fresh')
  })

  test.each([
    ['inline', 'compact'],
    ['fresh', 'drop-carry-forward'],
  ])('at 3 under %s leads to %s', (mode, step) => {
    const result = simulate(sampleRun({ contract: { mode } }), {
      agent: () => ({ facts: { pattern: 'it looped' } }),
    })
    expect(kinds(result).filter((kind) => !['round', 'assess'].includes(kind))).toEqual([
      step,
      'diagnose',
      'stop',
    ])
  })

  test.each([true, false])('stays 0 while one more test passes each round (quick suite: %s)', (quick) => {
    const gate = (tree) =>
      sampleVerdict(tree, tree === '30' ? 'pass' : 'fail', {
        tests: { total: 30, passed: +tree, firstPassed: 1 },
      })
    const result = simulate(sampleRun({ quick }), {
      agent: (n) => ({ tree: `${n}`, events: n === 30 ? [claim] : [] }),
      gate,
    })
    expect(result.stop.state).toBe('done')
    expect(Math.max(...result.stalls.slice(0, -1))).toBe(0)
    expect(kinds(result).filter((kind) => kind === 'verify')).toHaveLength(quick ? 30 : 4)
  })

  test('stays 0 while a live job is polled, however long', () => {
    const result = simulate(sampleRun({ budget: { rounds: 20 } }), {
      agent: () => ({ facts: { polledLiveJob: true } }),
    })
    expect(result.stop.reason).toBe('round-limit')
    expect(Math.max(...result.stalls)).toBe(0)
  })
})

describe('a Run', () => {
  test('is done without a claim once its checks pass, but not while a task is open', () => {
    const run = sampleRun()
    simulate(run, {
      agent: (n) => ({ tree: 'a', events: [plan(n < 2 ? 'in-progress' : 'done')] }),
      gate: passesAt('a'),
    })
    expect(run.spent.rounds).toBe(2)
  })

  test("runs a finished task's check before it is done, though the tree has not changed", () => {
    const tasks = (status) => ({ type: 'planned', tasks: [{ ...plan(status).tasks[0], verify: 'false' }] })
    const { stop } = simulate(sampleRun({ budget: { rounds: 3 } }), {
      agent: (n) => ({ tree: 'a', events: [tasks(n < 2 ? 'in-progress' : 'done')] }),
      gate: (tree, run) => sampleVerdict(tree, run.plan[0].status === 'done' ? 'fail' : 'pass'),
    })
    expect(stop.state).toBe('exhausted')
  })

  test('tells a round that is sent again what it told the first attempt', () => {
    const told = []
    const watch = ({ pending }, { kind }) => kind === 'round' && told.push(pending.escalation)
    const agent = (n) => ({ facts: { toolCalls: 0 }, outcome: n === 2 ? 'provider-transient' : 'completed' })
    simulate(sampleRun({ budget: { rounds: 2 } }), { agent, watch })
    expect(told).toEqual([undefined, 1, 1])
  })

  test('is done, not exhausted, when its last round fixes a slow check', () => {
    const result = simulate(sampleRun({ quick: false, budget: { rounds: 1 } }), {
      agent: () => ({ tree: 'a' }),
      gate: passesAt('a'),
    })
    expect(result.stop.state).toBe('done')
  })

  test('challenges an unchanged claim twice, and blocks after five refusals', () => {
    const result = simulate(sampleRun(), { agent: () => ({ events: [claim] }) })
    expect(kinds(result).filter((kind) => kind === 'challenge')).toHaveLength(2)
    expect(result.stop.reason).toBe('audit-unmet')
  })

  test('goes to review over a changed judge only once the agent disputes it', () => {
    const gate = (tree) =>
      sampleVerdict(tree, 'fail', { review: { criteria: [], judge: { summary: 'Renamed.', diff: '' } } })
    const run = sampleRun()
    const { stop } = simulate(run, {
      agent: (n) => ({ tree: 'a', events: [n < 2 ? claim : blocker('dispute'), claim] }),
      gate,
    })
    expect([stop.reason, run.spent.rounds]).toEqual(['needs-review', 2])

    record(run, { type: 'moved', to: 'blocked', reason: stop.reason })
    record(run, { type: 'moved', to: 'armed' })
    const sentBack = simulate(run, { agent: (n) => ({ tree: `b${n}`, events: [claim] }), gate })
    expect(sentBack.stop.reason).toBe('audit-unmet')
  })

  test('blocks when a check cannot start three times in a row', () => {
    const criteria = [
      { id: 'C1', status: 'unknown', unrunnable: true, basis: 'none', detail: 'No such runner.' },
    ]
    const { stop } = simulate(sampleRun(), {
      agent: (n) => ({ tree: `f${n}` }),
      gate: (tree) => sampleVerdict(tree, 'unknown', { criteria }),
    })
    expect(stop).toMatchObject({ reason: 'check-unrunnable', why: expect.stringContaining('No such runner') })
  })

  const job = (id) => ({ type: 'jobs-seen', live: [{ id, label: id }], outwaited: false })

  test('waits again and again for a long job, until its time is spent', () => {
    const result = simulate(sampleRun(), {
      agent: () => ({ events: [job('build')], facts: { polledLiveJob: true, onlyPolled: true } }),
    })
    expect([result.stop.reason, Math.max(...result.stalls)]).toEqual(['time-limit', 0])
  })

  test('waits once for the server of an agent that only talks', () => {
    const result = simulate(sampleRun(), {
      agent: () => ({ events: [job('server')], facts: { toolCalls: 0 } }),
    })
    expect([result.stop.reason, kinds(result).filter((kind) => kind === 'wait').length]).toEqual([
      'stalled',
      1,
    ])
  })

  test('does not wait for a server that was left on at a claim', () => {
    const result = simulate(sampleRun(), {
      agent: (n) => ({ tree: `f${n}`, events: [job(`server-${n}`), claim] }),
    })
    expect(kinds(result)).not.toContain('wait')
  })

  test('lets its last subagent finish', () => {
    const agent = () => ({ events: [{ type: 'subagent-started' }, job('helper')] })
    const result = simulate(sampleRun({ budget: { subagents: 1 } }), { agent })
    expect([kinds(result).slice(-2), result.stop.reason]).toEqual([['wait', 'stop'], 'subagent-limit'])
  })

  test('outlasts a provider that keeps dropping out between stretches of work', () => {
    const agent = (n) => ({ tree: `f${n}`, outcome: n < 9 ? 'provider-transient' : 'completed' })
    expect(simulate(sampleRun(), { agent, gate: passesAt('f9') }).stop.state).toBe('done')
    expect(simulate(sampleRun(), { agent: () => agent(1) }).stop.reason).toBe('provider')
  })

  test('pauses for the provider when a fresh agent meets the same errors', () => {
    const { stop } = simulate(sampleRun(), { agent: () => ({ outcome: 'error', facts: { toolCalls: 0 } }) })
    expect(stop).toMatchObject({ state: 'paused', reason: 'provider' })
  })

  test("does not challenge a claim once the task's check that refused it is gone", () => {
    const tasks = (verify) => ({ type: 'planned', tasks: [{ ...plan('done').tasks[0], verify }] })
    const result = simulate(sampleRun(), {
      agent: (n) => ({ tree: 'a', events: [tasks(n === 1 ? 'git log' : undefined), claim] }),
      gate: (tree, run) => sampleVerdict(tree, run.plan[0].verify ? 'fail' : 'pass'),
    })
    expect([result.stop.state, kinds(result).includes('challenge')]).toEqual(['done', false])
  })

  test('is not charged for the hours that its machine slept', () => {
    const run = sampleRun()
    const morning = run.updatedAt + 8 * 3_600_000
    expect(decide(run, morning).kind).toBe('round')
    expect(decide(record(run, { type: 'tick' }, morning), morning).kind).toBe('round')
  })

  test('backs off three times within one round, then pauses', () => {
    const run = sampleRun({ budget: { rounds: 1 } })
    const result = simulate(run, {
      agent: () => ({ outcome: 'provider-transient', facts: { toolCalls: 0 } }),
    })
    expect(kinds(result)).toEqual(['round', 'wait', 'round', 'wait', 'round', 'wait', 'round', 'stop'])
    expect([result.stop.reason, run.spent.rounds, run.streaks.stall]).toEqual(['provider', 1, 0])
  })

  test.each([
    [0.72, 'compact'],
    [0.9, 'go-fresh'],
  ])('whose context is %s full takes the step %s', (context, step) => {
    const result = simulate(sampleRun({ budget: { rounds: 2 } }), {
      agent: (n) => ({ tree: `f${n}`, facts: { context } }),
    })
    expect(kinds(result).slice(0, 5)).toEqual(['round', 'verify', 'assess', step, 'round'])
  })
})

describe('over any sequence of rounds', () => {
  const attempt = fc.record({
    tree: fc.constantFrom('0', 'a', 'b', 'c', 'd', 'e'),
    events: fc.subarray([
      claim,
      plan('pending'),
      plan('done'),
      blocker('blocker'),
      blocker('dispute'),
      { type: 'tool-called' },
      { type: 'jobs-seen', live: [{ id: 'j', label: 'j' }], outwaited: false },
    ]),
    outcome: fc.constantFrom(
      'completed',
      'completed',
      'completed',
      'output-limit',
      'error',
      'overflow',
      'cut',
      'unknown',
      'provider-transient',
    ),
    tokens: fc.nat(300),
    facts: fc.record({
      toolCalls: fc.nat(3),
      newReads: fc.nat(1),
      polledLiveJob: fc.boolean(),
      context: fc.constantFrom(0.1, 0.75, 0.9),
    }),
  })
  const scenario = fc.record({
    attempts: fc.array(attempt, { minLength: 1, maxLength: 30 }),
    good: fc.constantFrom('e', 'none'),
    quick: fc.boolean(),
    contract: fc.record({ mode: fc.constantFrom('inline', 'fresh', 'hybrid'), review: fc.nat(2) }),
    budget: fc.record({
      rounds: fc.integer({ min: 1, max: 25 }),
      tokens: fc.integer({ min: 100, max: 4000 }),
      onExhaust: fc.constantFrom('hard', 'handoff'),
    }),
  })

  async function holds(property) {
    const outcomes = new Set<string>()
    await fc.assert(
      fc.property(scenario, ({ attempts, good, ...sample }) => {
        const run = sampleRun(sample)
        const trace = []
        const watch = ({ spent }, decision) => trace.push({ spent: { ...spent }, decision })
        const { stop } = simulate(run, {
          agent: (n) => attempts[n % attempts.length],
          gate: passesAt(good),
          watch,
        })
        outcomes.add(stop.state)
        return property({ run, stop, trace, good })
      }),
      { seed: 4, numRuns: 2000 },
    )
    return [...outcomes].sort()
  }

  test('done needs a full passing verdict for the current tree', async () => {
    const outcomes = await holds(
      ({ run, stop, good }) =>
        stop.state !== 'done' ||
        (run.tree === good && run.verdict.tree === good && run.verdict.status === 'pass'),
    )
    expect(outcomes).toEqual(['blocked', 'done', 'exhausted', 'paused'])
  })

  test("after a person's restores and amendments, done still needs a pass under the terms that then hold", async () => {
    const act = fc.record({
      restore: fc.constantFrom(undefined, 'a', 'e'),
      terms: fc.constantFrom('a', 'e', 'none', 'accepted'),
    })
    const reasons = new Set<string>()
    await fc.assert(
      fc.property(scenario, fc.array(act, { maxLength: 3 }), ({ attempts, good, ...sample }, acts) => {
        const run = sampleRun(sample)
        let terms: string = good
        const holdsFor = (tree) => terms === 'accepted' || terms === tree
        const play = () =>
          simulate(run, {
            agent: (n) => attempts[n % attempts.length],
            gate: (tree) => sampleVerdict(tree, holdsFor(tree) ? 'pass' : 'fail'),
          }).stop
        let stop = play()
        for (const { restore, terms: amended } of acts) {
          if (stop.state === 'done') break
          record(run, { type: 'moved', to: stop.state, reason: stop.reason })
          if (restore) record(run, { type: 'restored', tree: restore, replaced: run.tree, isUndo: false })
          if (amended !== terms) {
            terms = amended
            const { contract, preflight } = run
            record(run, {
              type: 'amended',
              changes: [],
              contract,
              preflight,
              accepted: terms === 'accepted' ? ['C1'] : [],
            })
          }
          record(run, { type: 'moved', to: 'armed' })
          stop = play()
        }
        if (stop.state !== 'done') return true
        reasons.add(stop.reason)
        return holdsFor(run.tree) && (stop.reason === 'accepted') === (terms === 'accepted')
      }),
      { seed: 4, numRuns: 1000 },
    )
    expect([...reasons].sort()).toEqual(['accepted', 'verified'])
  })

  test('it stops, and starts no round past a limit but the one to tidy up', async () => {
    const outcomes = await holds(({ run: { contract, spent }, trace }) => {
      const rounds = trace.filter(({ decision }) => decision.kind === 'round')
      const extra = contract.budget.onExhaust === 'handoff' ? 1 : 0
      const late = rounds.filter(
        (step) => step.spent.tokens >= contract.budget.tokens || step.spent.time >= contract.budget.time,
      )
      return spent.rounds <= contract.budget.rounds + extra && late.length <= extra
    })
    expect(outcomes).toContain('exhausted')
  })

  test('spend never decreases', async () => {
    const outcomes = await holds(({ trace }) =>
      trace.every(({ spent }, index) =>
        Object.entries(trace[index - 1]?.spent ?? {}).every(([name, before]) => spent[name] >= before),
      ),
    )
    expect(outcomes).toContain('exhausted')
  })
})
