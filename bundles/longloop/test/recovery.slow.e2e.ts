import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { pathToFileURL } from 'node:url'
import {
  available,
  bash,
  call,
  createWorld,
  finish,
  hang,
  installed,
  launch,
  rounds,
  steps,
  until,
} from '@longloop/fixtures'
import * as fc from 'fast-check'
import { FAULT_POINTS } from 'longloop/store/fault'
import { expect, test } from 'vitest'
import { eventsOf, journalOf, untilState } from './support/journal.ts'
import { FIXED, README, untilStill } from './support/projects.ts'
import { statusOf } from './support/terminal.ts'
import { startOnWeb } from './support/web.ts'

/** `npm run test:crashes` raises it to 100. */
const KILLS = Number(process.env.LONGLOOP_KILLS ?? 3)
const MOMENTS = await fc.sample(fc.integer({ min: 0, max: 999 }), {
  seed: 16,
  numRuns: KILLS,
  unbiased: true,
})

const note = ({ round }) => call('run_note', { kind: 'decision', text: `note of round ${round}` })
const worker = steps(note, ({ round }) => bash(round < 3 ? `touch ${round}` : 'touch fixed'), finish())

/** The notes whose acknowledgement the model has seen. */
const acknowledged = (world) =>
  world.model.requests.filter(({ step }) => step === 1).map(({ round }) => `note of round ${round}`)

async function expectRecovery(world) {
  const notes = eventsOf(world, 'noted').map((event) => event.note.text)
  expect(notes).toEqual(expect.arrayContaining(acknowledged(world)))
  const before = await statusOf(world)
  if (before.state === 'done' && world.has('fixed')) return
  expect(before).toMatchObject({ state: 'suspended', reason: 'interrupted' })

  const { code, stdout } = await world.longloop(['resume', '--json'])
  const after = JSON.parse(stdout)
  expect([code, after.id, world.has('fixed')]).toEqual([0, before.id, true])
  expect(after.budget.tokens.used).toBeGreaterThanOrEqual(before.budget.tokens.used)
  const opened = world.model.requests
    .filter(({ round, step }) => round && step === 0)
    .map(({ round }) => round)
  expect(opened).toEqual([...new Set(opened)])
  expect((await world.longloop(['audit'])).code).toBe(0)
}

test.each(FAULT_POINTS)('killed at %s, a Run loses nothing and resumes to done', async (point) => {
  const world = await createWorld({ files: README, agent: worker })
  const { code } = await world.longloop(['run', 'fix it', ...FIXED], { env: { LONGLOOP_FAULT: point } })
  expect((await statusOf(world)).state).toBe(point === 'handoff-written' ? 'done' : 'suspended')
  expect(code === 0).toBe(false)
  await expectRecovery(world)
})

test.each(MOMENTS)('killed at moment %i of 1000, likewise', async (moment) => {
  const world = await createWorld({ files: README, agent: worker })
  const web = await world.web()
  await startOnWeb(web, world.workspace, ['fix it', ...FIXED])
  // Moments are spread over the Run's nine model calls, and over the work that follows each.
  while (world.model.requests.length < Math.floor(moment / 100)) await sleep(1)
  await sleep((moment % 100) / 2)
  await web.stop('SIGKILL')
  expect(journalOf(world).length).toBeGreaterThan(2)
  await expectRecovery(world)
})

/** While `hold` exists, keeps a queued turn from starting, and flushes it to the session's log. */
const HOLD_TURNS = `
  import { existsSync, writeFileSync } from 'node:fs'
  export const inject = ['sessions']
  export function apply(ctx) {
    if (!existsSync('hold')) return
    ctx.on('agent/created', ({ agent }) => {
      agent.whenIdle().then(() => agent.runMaintenance(() => new Promise(() => {})))
    })
    ctx.on('agent/inbox/inserted', ({ agent }) => {
      setTimeout(() => ctx.sessions.flush(agent.session).then(() => writeFileSync('flushed', '')))
    })
  }`

test('a round that was queued when the host died never runs', async () => {
  const world = await createWorld({
    files: { ...README, '../hold.mjs': HOLD_TURNS, '../hold': '' },
    agent: rounds([hang]),
  })
  const name = pathToFileURL(join(world.root, 'hold.mjs')).href
  const web = await world.web({ patch: [{ insert: [{ id: 'hold', name }] }] })
  const session = await startOnWeb(web, world.workspace, ['fix it', ...FIXED])
  await until(() => world.has('../flushed'))
  rmSync(join(world.root, 'hold'))
  await web.restart('SIGKILL')
  await session.chat('Are you there?')
  expect(world.model.requests.map(({ body }) => body.includes('LongLoop round'))).toEqual([false])
  expect(await statusOf(world)).toMatchObject({ state: 'suspended', rounds: 0 })
})

// DSH ends its commands with itself only where it runs them under bubblewrap.
test.skipIf(!available('bubblewrap', spawnSync('bwrap', ['--ro-bind', '/', '/', 'true']).status === 0))(
  "the agent's command does not outlive a killed host",
  async () => {
    const agent = rounds([bash('while true; do date +%N > beat; sleep 0.05; done')])
    const world = await createWorld({ files: README, agent })
    const web = await world.web()
    await startOnWeb(web, world.workspace, ['fix it', ...FIXED])
    await until(() => world.has('beat'))
    await web.stop('SIGKILL')
    await untilStill(world, 'beat')
    expect((await statusOf(world)).state).toBe('suspended')
  },
)

test('of two processes that race to start, and then to resume, one drives', async () => {
  const world = await createWorld({ files: README, agent: hang })
  for (const [index, args] of [['run', 'fix it', ...FIXED], ['resume']].entries()) {
    const racers = [0, 1].map(() => world.startLongloop(args))
    const loser = await Promise.race(racers.map(({ exited }) => exited))
    expect(loser.code).toBe(2)
    await until(() => world.model.requests.length > index)
    expect((await world.longloop(['pause'])).code).toBe(0)
    await untilState(world, 'paused')
    await Promise.all(racers.map(({ exited }) => exited))
    expect(eventsOf(world, 'attached')).toHaveLength(index + 1)
    expect(world.model.requests).toHaveLength(index + 1)
  }
})

const canMount = available(
  'a private tmpfs',
  spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/mnt']).status === 0,
)

test.skipIf(!canMount)('a full disk stops a Run cleanly, and it resumes once there is room', async () => {
  const world = await createWorld({ files: README, agent: worker })
  const flag = (name) => join(world.root, name)
  world.model.behaviour = async (request) => {
    if (request.round === 2 && !existsSync(flag('filled'))) {
      writeFileSync(flag('fill'), '')
      await until(() => existsSync(flag('filled')))
      return call('run_note', { kind: 'decision', text: 'x'.repeat(7999) })
    }
    return worker(request)
  }
  mkdirSync(join(world.home, 'longloop'), { recursive: true })
  const script = `
    mount -t tmpfs -o size=4m none "$DSH_HOME/longloop"
    (until [ -f ../fill ]; do sleep 0.05; done; cat /dev/zero > "$DSH_HOME/longloop/ballast"; touch ../filled) &
    "$0" run "fix it" --check "test -f fixed" --yes > /dev/null 2> ../stopped; echo $?
    rm "$DSH_HOME/longloop/ballast"
    "$0" resume --json && "$0" audit >&2`
  const { code, stdout } = await launch('unshare', ['-rm', 'sh', '-c', script, installed().bin], {
    cwd: world.workspace,
    env: world.env,
  }).exited
  const [stopped, ...resumed] = stdout.split('\n')
  expect(['1', '5']).toContain(stopped)
  expect(world.read('../stopped')).toContain('no space left on device')
  expect([code, JSON.parse(resumed.join('')).state]).toEqual([0, 'done'])
})
