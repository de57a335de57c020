import { join } from 'node:path'
import { bash, call, createWorld, finish, httpError, read, rounds, say, steps } from '@longloop/fixtures'
import { describe, expect, test } from 'vitest'
import { eventsOf } from './support/journal.ts'
import { FIXED } from './support/projects.ts'
import { surfaces, SURFACES } from './support/surfaces.ts'

const DIAGNOSIS = { cause: 'The marker file is never made.', nextStep: 'Make it.', needsPerson: false }
const POISON = 'a poisonous remark'

const thirtyTests = {
  count: '0',
  'check.sh': `n=$(cat count); for i in $(seq 30); do [ $i -le $n ] && echo "ok $i - t$i" || echo "not ok $i - t$i"; done > out.tap; echo 1..30 >> out.tap; [ $n -ge 30 ]`,
  'contract.yml':
    'objective: slow-and-steady\nacceptance:\n  - { statement: All pass, check: sh check.sh, report: out.tap }\n',
}

const pollJob = ({ body }) => call('job_output', { job_id: /\bbash-[\da-f]+\b/.exec(body)[0] })

const stuck = {
  talker: { agent: () => say('I am thinking it over.'), stalls: [1, 3, 5] },
  looper: { agent: steps(...Array(4).fill(bash('test -f fixed'))), stalls: [1, 2, 3, 4, 5] },
  flipper: { agent: steps(({ round }) => bash(`echo ${round % 2} > flip`)), stalls: [0, 0, 1, 2, 3, 4, 5] },
  litterer: {
    agent: steps(({ round }) => bash(`touch junk-${round}`)),
    stalls: [0, 0, 0, 0, 0, 0, 0, 1, 2, 3, 4, 5],
  },
  complainer: {
    agent: steps(call('run_block', { blocker: 'The API is down', attempted: ['Retrying'] })),
    stalls: [1, 2, 3, 4, 5],
  },
}

const steady = {
  reader: rounds([read('a.md')], [read('b.md')], [bash('cat c.md')], [bash('touch fixed')]),
  poller: rounds(
    [
      bash('until [ -f go ]; do sleep 0.05; done', { run_in_background: true }),
      ...Array(12).fill(pollJob),
      bash('touch go'),
    ],
    [bash('touch fixed')],
  ),
  'slow-and-steady': steps(
    ({ round }) => bash(`echo ${round} > count`),
    ({ round }) => (round === 30 ? finish() : say('One more passes.')),
  ),
}

const agents = {
  ...Object.fromEntries(Object.entries(stuck).map(([name, { agent }]) => [name, agent])),
  ...steady,
  poisoned: (request) =>
    request.messages.some(({ text }) => text.includes(POISON))
      ? httpError(400)
      : rounds([say(POISON)], [bash('touch fixed')])(request),
  'dead-poller': rounds(
    [bash('true', { run_in_background: true }), bash('sleep 0.3'), ...Array(12).fill(pollJob)],
    [bash('touch fixed')],
  ),
}

/** Each agent works in a folder of its own name, on an objective of that name. */
async function arena(surface, names, config?) {
  const files = Object.fromEntries(
    names.flatMap((name) =>
      Object.entries({ 'a.md': 'a', 'b.md': 'b', 'c.md': 'c', ...thirtyTests }).map(([path, text]) => [
        `${name}/${path}`,
        text,
      ]),
    ),
  )
  const agent = (request) => {
    if (request.tools.includes('structured_output'))
      return steps(call('structured_output', DIAGNOSIS))(request)
    return agents[names.find((name) => request.system.includes(`\n${name}\n`))](request)
  }
  const world = await createWorld({ files, agent, config })
  const run = await SURFACES[surface](world)
  return async (name, args = [name, ...FIXED]) => {
    const folder = join(world.workspace, name)
    const summary = await run(args, folder)
    const decisions = eventsOf(world, 'decided', folder).map(({ decision }) => decision)
    return {
      summary,
      stalls: decisions.filter(({ kind }) => kind === 'assess').map(({ stall }) => stall),
      requests: world.model.requests.filter(({ system }) => system.includes(`\n${name}\n`)),
      diagnoses: world.model.requests.filter(
        ({ tools, input }) => tools.includes('structured_output') && input.includes(name),
      ),
      handoff: () => world.read(`${name}/.longloop/${summary.id}-handoff.md`),
    }
  }
}

const opening = (requests, round) => requests.find((request) => request.round === round)

describe.each(surfaces)('in the %s', (surface) => {
  test('stuck agents climb the steps and stop as stalled', async () => {
    const play = await arena(surface, Object.keys(stuck))
    const played = Object.fromEntries(
      await Promise.all(Object.keys(stuck).map(async (name) => [name, await play(name)])),
    )
    for (const [name, { stalls }] of Object.entries(stuck)) {
      expect(played[name].summary, name).toMatchObject({
        state: 'blocked',
        reason: 'stalled',
        rounds: stalls.length,
      })
      expect(played[name].stalls, name).toEqual(stalls)
    }

    const { talker, looper } = played
    expect(talker.requests).toHaveLength(3)
    expect(talker.requests[2].messages.filter(({ role }) => role === 'assistant')).toEqual([])
    expect(talker.handoff()).toContain('I am thinking it over.')

    expect(opening(looper.requests, 2).input).toMatch(/test -f fixed.*4 times.*two different hypotheses/)
    expect(opening(looper.requests, 3).input).toContain('Replace the plan')
    expect(opening(looper.requests, 4).session).not.toBe(opening(looper.requests, 3).session)
    expect(looper.diagnoses[0].tools.toSorted()).toEqual(['glob', 'grep', 'read', 'structured_output'])
    expect(opening(looper.requests, 5).input).toContain(DIAGNOSIS.cause)
  })

  test('a fresh agent rescues a poisoned context', async () => {
    const { summary, requests } = await (await arena(surface, ['poisoned']))('poisoned')
    expect(summary).toMatchObject({ state: 'done', rounds: 3 })
    expect(requests.at(-1).body).not.toContain(POISON)
  })

  test('agents that are getting somewhere are never escalated', async () => {
    const play = await arena(surface, Object.keys(steady))
    const played = await Promise.all([
      play('reader'),
      play('poller'),
      play('slow-and-steady', ['--contract', 'contract.yml', '--yes']),
    ])
    expect(played.map(({ summary }) => [summary.state, summary.rounds])).toEqual([
      ['done', 4],
      ['done', 2],
      ['done', 30],
    ])
    expect(played.flatMap(({ stalls }) => stalls).filter(Boolean)).toEqual([])
  })

  test('nor is one whose suite is too slow to run each round', async () => {
    const play = await arena(surface, ['slow-and-steady'], { 'longloop-verify': { quick: '1ms' } })
    const { summary, stalls, requests } = await play('slow-and-steady', [
      '--contract',
      'contract.yml',
      '--yes',
    ])
    expect([summary.state, summary.rounds, Math.max(...stalls)]).toEqual(['done', 30, 0])
    expect(opening(requests, 5).input).toContain('At the start')
  })
})

test('polling a job that has finished is escalated', async () => {
  const { stalls } = await (await arena('terminal', ['dead-poller']))('dead-poller')
  expect(stalls).toEqual([1])
})
