import { execFileSync, spawnSync } from 'node:child_process'
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs'
import {
  available,
  bash,
  brokenSum,
  createWorld,
  finish,
  fixSum,
  hang,
  HOST,
  installed,
  rounds,
  say,
  until,
} from '@longloop/fixtures'
import { describe, expect, test } from 'vitest'
import { eventsOf, journalsOf } from './support/journal.ts'
import { billed, reachRound } from './support/requests.ts'
import { json, RUN } from './support/terminal.ts'

const attempt = (n) => [bash(`echo ${n} > attempt-${n}.txt`), say('More to do.')]

const hostOf = ({ child }) => Number(execFileSync('pgrep', ['-P', String(child.pid)], { encoding: 'utf8' }))
const isAlive = (pid) =>
  /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout)

describe.runIf(available('pgrep', !spawnSync('pgrep', ['-V']).error))(
  'the host of a longloop command',
  () => {
    test('suspends its Run on each signal, writes the handoff and ends with the command', async () => {
      const world = await createWorld({ files: brokenSum, agent: hang })
      for (const [index, signal] of ['SIGINT', 'SIGTERM', 'SIGKILL'].entries()) {
        const command = world.startLongloop([...(index === 0 ? RUN : ['resume']), '--json'])
        await until(() => world.model.requests.length > index)
        const host = hostOf(command)
        command.child.kill(signal)
        const { code, stdout } = await command.kill(signal)
        await until(() => !isAlive(host))

        const status = await json(world, ['status'])
        expect(status).toMatchObject({ state: 'suspended', reason: 'interrupted' })
        expect(readFileSync(status.handoff, 'utf8')).toContain('suspended')
        expect([code, stdout && JSON.parse(stdout).state]).toEqual(
          signal === 'SIGKILL' ? [null, ''] : [5, 'suspended'],
        )
      }
    })

    test('killed in round 3 of 5, leaves that round unknown, two rounds and all that was spent', async () => {
      const world = await createWorld({
        files: brokenSum,
        agent: rounds(attempt(1), attempt(2), [hang], attempt(4), attempt(5)),
      })
      const command = world.startLongloop([...RUN, '--rounds', '5', '--json'])
      await reachRound(world, 3)
      process.kill(-hostOf(command), 'SIGKILL')
      const { code, stdout } = await command.exited

      const spent = billed(world.model.allRequests)
      expect(code).toBe(5)
      expect(JSON.parse(stdout)).toMatchObject({
        state: 'suspended',
        rounds: 3,
        budget: { tokens: { used: spent } },
      })
      expect((await world.longloop(['doctor'])).stdout).toMatch(/is suspended.*\n.*longloop resume/)

      expect(await json(world, ['resume'])).toMatchObject({ code: 3, rounds: 5 })
      expect([...new Set(world.model.requests.map(({ round }) => round))]).toEqual([1, 2, 3, 4, 5])
      const ends = eventsOf(world, 'round-ended')
      expect(ends.map(({ outcome }) => outcome)).toEqual([
        'completed',
        'completed',
        'unknown',
        'completed',
        'completed',
      ])
      expect(await json(world, ['metrics'])).toMatchObject({
        runs: 1,
        unknownOutcomes: 1,
        stopReasons: { 'round-limit': 1 },
      })
    })
  },
)

test('preflight keeps a prune out, and a signal during it ends its check, exits 5 and leaves no Run', async () => {
  const world = await createWorld({ files: brokenSum, agent: hang })
  const command = world.startLongloop(['run', 'fix it', '--check', 'sleep 600', '--yes', '--json'])
  await until(() => /Preflight: .*sleep 600/.test(command.output.stderr))
  expect(await json(world, ['prune'])).toMatchObject({ code: 2, error: { code: 'conflict' } })
  const { code, stdout } = await command.kill('SIGINT')

  expect([code, JSON.parse(stdout).error.code]).toEqual([5, 'interrupted'])
  expect(journalsOf(world)).toEqual([])
})

test('another process steps, steers, pauses, amends and stops a Run, and cannot start a second', async () => {
  const world = await createWorld({ files: brokenSum, agent: rounds(attempt(1), [hang]) })
  const command = world.startLongloop([...RUN, '--manual', '--json'])
  const holds = (count) => until(() => command.output.stderr.split('longloop step').length > count)
  await holds(1)
  const { id } = await json(world, ['status'])
  expect(await json(world, RUN)).toMatchObject({ code: 2, error: { message: expect.stringContaining(id) } })
  expect(await json(world, ['resume'])).toMatchObject({ code: 2, error: { code: 'conflict' } })
  expect(world.model.requests).toEqual([])

  // As under nohup, it has no terminal to lose.
  command.child.kill('SIGHUP')
  await world.longloop(['steer', "don't touch db/"])
  await world.longloop(['step'])
  await holds(2)
  expect(world.model.requests[0].system).toContain("don't touch db/")
  expect(await json(world, ['unpin', 'p1'])).toMatchObject({ code: 0 })
  await world.longloop(['step'])
  await reachRound(world, 2)
  expect(world.model.requests.at(-1).system).not.toContain("don't touch db/")
  expect(await json(world, ['pause'])).toMatchObject({ code: 0, state: 'paused' })
  const { code, stdout } = await command.exited
  expect([code, JSON.parse(stdout).state]).toEqual([5, 'paused'])

  expect(await json(world, ['amend', '--rounds', '7', '--freeze', 'package.json'])).toMatchObject({ code: 0 })
  const { notes } = await json(world, ['amend', '--change', 'C1 | It runs | node --version'])
  expect(notes.at(-1)).toContain('so it is C2, under independent assurance')
  expect(await json(world, ['stop', 'wrong branch'])).toMatchObject({ code: 0, state: 'aborted' })
  expect(await json(world, ['status'])).toMatchObject({ budget: { rounds: { limit: 7 } } })
  expect((await world.longloop(['status'])).stdout).toContain('Amended by a person: froze package.json.')
  expect((await json(world, ['verify'])).verdict.risks).toContain('Amended by a person: froze package.json.')
  expect(world.read(`.longloop/${id}-handoff.md`)).toMatch(/wrong branch[^]*package\.json/)
})

test('a finished Run can be compared, restored, undone, verified, audited and saved, with no model', async () => {
  const world = await createWorld({ files: brokenSum, agent: rounds(attempt(1), [fixSum, finish()]) })
  const { id } = await json(world, RUN)
  const fixed = world.read('sum.js')
  const asked = world.model.allRequests.length
  const longloop = (...args) => world.longloop(args, { env: { DEEPSEEK_API_KEY: undefined } })

  const { stdout: patch } = await longloop('diff', '2')
  expect(patch).toContain(`+${fixed}`)
  expect(patch).not.toContain('attempt-1')
  expect(await longloop('verify')).toMatchObject({ code: 0 })

  world.write({ 'mine.txt': 'written by hand' })
  expect(await longloop('restore', id, '0')).toMatchObject({ code: 0 })
  expect([world.read('sum.js'), world.has('attempt-1.txt'), world.has('mine.txt')]).toEqual([
    brokenSum['sum.js'],
    false,
    false,
  ])
  world.write({ 'sum.test.js': '' })
  expect(await longloop('verify')).toMatchObject({
    code: 4,
    stdout: expect.stringContaining('adds two numbers'),
  })
  await longloop('restore', '1')
  await longloop('restore', 'undo')
  expect([world.read('sum.test.js'), world.has('attempt-1.txt')]).toEqual(['', false])
  await longloop('restore', 'undo')
  expect([world.read('sum.js'), world.read('mine.txt')]).toEqual([fixed, 'written by hand'])

  expect(await longloop('audit')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`${id}-ledger.jsonl`),
  })
  await longloop('skill', 'fix-sum')
  expect(world.read('.dsh/skills/fix-sum/SKILL.md')).toContain('node --test')
  expect(await longloop('prune', '--keep', '0')).toMatchObject({ code: 0 })
  expect(await longloop('restore', '1')).toMatchObject({ code: 2 })
  expect(eventsOf(world, 'restored')).toHaveLength(4)
  expect(await longloop('status')).toMatchObject({ code: 0, stdout: expect.stringContaining('is done') })
  expect(world.model.allRequests).toHaveLength(asked)
})

test('verify gates a workspace that never had a Run, through the host where bubblewrap is broken', async () => {
  const world = await createWorld({ files: brokenSum, agent: hang, env: { DEEPSEEK_API_KEY: undefined } })
  const verify = ['verify', '--check', 'node --test']
  expect(await json(world, verify)).toMatchObject({ code: 4, verdict: { status: 'fail' } })

  world.write({ 'sum.js': 'export const sum = (a, b) => a + b\n' })
  // Where bubblewrap works, it lends this one command a view of the machine in which it does not.
  const broken = ['--dev-bind', '/', '/', '--ro-bind', '/bin/false', '/usr/bin/bwrap']
  const wrapper = spawnSync('bwrap', [...broken, 'true']).status === 0 ? ['bwrap', ...broken] : []
  const [program, ...args] = [...wrapper, installed().bin, ...verify, '--json']
  const { stdout } = spawnSync(program, args, { cwd: world.workspace, env: world.env, encoding: 'utf8' })
  const refused = { error: { message: expect.stringContaining('refusing to run the command unconfined') } }
  const passed = { verdict: { status: 'pass', isolation: { kind: 'portable' } } }
  expect(JSON.parse(stdout)).toMatchObject(HOST.needsBubblewrap ? refused : passed)
  expect(journalsOf(world)).toEqual([])
})

test('a journal that was cut or padded recovers, and one damaged in the middle is refused by line', async () => {
  const world = await createWorld({
    files: brokenSum,
    agent: rounds([say('Line\u2028separator')], [fixSum, finish()]),
  })
  await json(world, ['run', 'fix\u2028it', '--check', 'node --test', '--rounds', '1'])
  const [journal] = journalsOf(world)
  const sound = readFileSync(journal, 'utf8')

  const lines = sound.split('\n')
  const damaged = lines.with(3, lines[3].replace('"at":', '"at":1')).join('\n')
  writeFileSync(journal, damaged)
  const atLine = expect.stringContaining('line 4')
  expect(await json(world, ['resume'])).toMatchObject({
    code: 2,
    error: { code: 'damaged', message: atLine },
  })
  expect(await json(world, ['audit'])).toMatchObject({ code: 4, problems: [atLine] })
  expect(await json(world, ['list'])).toMatchObject({
    runs: [],
    leftOut: [expect.stringMatching(/^R-/)],
  })
  expect(readFileSync(journal, 'utf8')).toBe(damaged)

  writeFileSync(journal, sound.slice(0, -20))
  expect(await json(world, ['status'])).toMatchObject({ code: 0, state: 'suspended', rounds: 1 })
  appendFileSync(journal, Buffer.alloc(4096))
  expect(await json(world, ['resume', '--rounds', '2'])).toMatchObject({
    code: 0,
    state: 'done',
    stderr: expect.stringContaining('torn last line'),
  })
})
