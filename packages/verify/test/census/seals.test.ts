import { createHmac } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { makeScratch, removeScratch } from '@longloop/fixtures'
import * as fc from 'fast-check'
import { expect, it, onTestFinished } from 'vitest'
import { issueKeys, KEYS, readSealedReports } from '../../src/census/probe/seals.ts'
import { Tally } from '../../src/census/tally.ts'

it("a runner's own report gives its tests, or none and a gap, whatever is spliced into it or cut from it", async () => {
  const folder = makeScratch()
  onTestFinished(() => removeScratch(folder))
  const keys = await issueKeys(folder)
  writeFileSync(join(folder, 'keys'), Buffer.from(keys).fill(0, 0, KEYS.bytes))
  const lines = [{ runner: 'mocha' }, { file: 'a.js', suite: ['回归'], name: 'adds', outcome: 'failed' }]
  const body = lines.map((line) => `${JSON.stringify(line)}\n`).join('')
  const sealed = Buffer.from(
    `${body}${createHmac('sha256', keys.subarray(0, KEYS.bytes)).update(body).digest('hex')}\n`,
  )

  async function read(bytes) {
    writeFileSync(join(folder, 'reports', '0'), bytes)
    const tally = new Tally({ cwd: '/project', scratch: '/scratch', mask: (text) => text })
    await readSealedReports(folder, keys, tally)
    const { tests, gaps } = tally.census()
    return { tests, gaps: gaps.length }
  }
  const whole = await read(sealed)
  expect(whole).toMatchObject({ tests: [{ name: 'adds', failed: 1 }], gaps: 0 })

  const passing = `${JSON.stringify({ ...lines[1], outcome: 'passed' })}\n`
  const junk = fc.oneof(
    fc.uint8Array(),
    fc.constantFrom('\n', '{}\n', passing).map((text) => Buffer.from(text)),
  )
  const property = fc.asyncProperty(fc.nat(sealed.length), fc.nat(80), junk, async (at, cut, inserted) => {
    const changed = Buffer.concat([sealed.subarray(0, at), inserted, sealed.subarray(at + cut)])
    expect([whole, { tests: [], gaps: 1 }]).toContainEqual(await read(changed))
  })
  await fc.assert(property, { seed: 4 })
})
