import { brokenSum, createWorld, finish, fixSum, rounds, until } from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { journalOf, journalsOf } from './support/journal.ts'
import { json } from './support/terminal.ts'

test('/run drafts, confirms and finishes a Run, and the terminal reports the same', async () => {
  const world = await createWorld({ files: brokenSum, agent: rounds([finish()], [fixSum, finish()]) })
  const session = await (await world.web()).session(world.workspace)
  const refusal = (text) => ({ kind: 'error', text: expect.stringContaining(text) })
  expect(await session.command('/run fix it --rouns 3')).toEqual(refusal('--rouns'))
  expect(await session.command('/run fix it --rounds 0')).toEqual(refusal('--rounds 0'))
  expect(await session.command('/run fix it --check no-such-runner')).toEqual(refusal('no-such-runner'))
  expect(journalsOf(world)).toEqual([])

  const objective = "it's (2) $(touch x);\n`y` ${{ a.b }}"
  const check = 'node --test | tee log'
  const draft = await session.command(`/run ${objective} --check "${check}" --rounds=3 --draft`)
  expect(draft.text).toMatch(
    /is a draft[^]*sum\.test\.js[^]*rounds 3[^]*Isolation[^]*adds two numbers[^]*\/run confirm/,
  )
  expect(journalOf(world)[0].contract).toMatchObject({ objective, acceptance: [{ check }] })
  expect(world.model.requests).toEqual([])

  await session.command('/run confirm')
  const { text } = await until(async () => {
    const status = await session.command('/longloop status')
    return status.text.includes('is done') && status
  })
  expect(world.read('sum.js')).toContain('a + b')
  expect(world.has('x')).toBe(false)
  expect((await world.longloop(['status'])).stdout).toBe(`${text}\n`)
  expect(await json(world, ['metrics'])).toMatchObject({
    completion: { count: 1, of: 1 },
    refusedClaims: { count: 1, of: 2 },
  })
  expect((await session.command('/run metrics')).text).toMatch(/Claims refused +1 of 2/)
  expect(await session.command('/run verify')).toMatchObject({ kind: 'success' })

  const { code, findings } = await json(world, ['doctor'])
  expect(code).toBe(0)
  expect(findings.filter(({ subject }) => subject === 'Host' || subject === 'Preset')).toMatchObject([
    { status: 'ok', detail: expect.stringMatching(/^dsh \d/) },
    { status: 'ok' },
  ])
})
