import { execFileSync, spawnSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { available, bash, brokenSum, call, createWorld, rounds } from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { json, statusOf } from './support/terminal.ts'

test.runIf(available('git', !spawnSync('git', ['--version']).error))(
  'records stay out of git, and tell the worker nothing of a hidden check',
  async () => {
    const search = bash("grep -rl 'unseen-case[s]' . || echo 'Found nothing.'")
    const world = await createWorld({ files: brokenSum, agent: rounds([bash('touch a')], [search]) })
    const git = (...args) => execFileSync('git', args, { cwd: world.workspace, encoding: 'utf8' })
    git('init', '--quiet')
    const outside = join(world.home, 'private')
    mkdirSync(outside)
    writeFileSync(join(outside, 'unseen-cases.js'), 'process.exit(1)')
    const criterion = {
      statement: 'It generalises',
      check: 'node unseen-cases.js',
      hidden: { 'unseen-cases.js': 'unseen-cases.js' },
    }
    writeFileSync(
      join(outside, 'contract.json'),
      JSON.stringify({ objective: 'Fix it', acceptance: [criterion] }),
    )

    const { id } = await json(world, [
      'run',
      '--contract',
      join(outside, 'contract.json'),
      '--rounds',
      '1',
      '--yes',
    ])
    expect(world.read(`.longloop/${id}-ledger.jsonl`)).toContain('unseen-cases')
    expect(git('status', '--short')).not.toContain('.longloop')
    expect(await json(world, ['amend', '--change', 'C1 | It holds in general'])).toMatchObject({ code: 0 })
    expect(await json(world, ['resume', '--rounds', '2'])).toMatchObject({ state: 'exhausted' })
    expect(world.model.requests.at(-1).input).toContain('Found nothing.')
    world.model.behaviour = rounds([search])
    await json(world, ['run', '--contract', join(outside, 'contract.json'), '--rounds', '1', '--yes'])
    expect(world.model.requests.at(-1).input).toContain('Found nothing.')
    expect(world.model.requests.some(({ body }) => body.includes('unseen-cases'))).toBe(false)
  },
)

test('a verdict on some criteria does not hide the others', async () => {
  const pause = call('run_block', { kind: 'needs-human', blocker: 'Which b?', attempted: ['Looking'] })
  const world = await createWorld({
    files: brokenSum,
    agent: rounds([bash('touch a'), call('run_verify', { criteria: ['C1'] }), pause]),
    config: { 'longloop-verify': { quick: '1ms' } },
  })
  await json(world, ['run', 'Make a and b', '--check', 'test -f a', '--check', 'test -f b', '--yes'])
  expect((await statusOf(world)).verdict.criteria).toEqual([
    expect.objectContaining({ id: 'C1', status: 'pass' }),
    { id: 'C2', status: 'unknown', detail: expect.stringMatching(/has not run on this state.*exited 1/) },
  ])
})
