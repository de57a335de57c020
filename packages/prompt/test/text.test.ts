import { record, sampleRun, sampleVerdict } from '@longloop/fixtures/sample-run'
import { estimateTokens } from 'longloop/util'
import { expect, test } from 'vitest'
import { runSection } from '../src/text/contract.ts'
import { roundMessage } from '../src/text/round.ts'

const messageOf = (run) => roundMessage(run, { now: run.updatedAt, tidyUp: false })

function afterOneRound(outcome, criteria = sampleVerdict('0').criteria) {
  const run = record(sampleRun(), { type: 'round-admitted', round: 1 })
  record(run, { type: 'round-ended', outcome })
  return record(run, {
    type: 'verified',
    trigger: 'claim',
    verdict: sampleVerdict('0', 'fail', { criteria }),
  })
}

test('the objective and pins pass through byte for byte', () => {
  const objective = 'it\'s (2) $(touch x); `y`\n${{ a.b }} </tag> ``` "q"'
  const run = record(sampleRun({ contract: { objective } }), {
    type: 'pinned',
    text: '{{ never }} db/',
    kind: 'steering',
  })
  expect(runSection(run, 'worker')).toContain(`\`\`\`\`\n${objective}\n\`\`\`\``)
  expect(runSection(run, 'worker')).toContain('{{ never }} db/')
})

test('the system prompt does not change from round to round', () => {
  expect(runSection(afterOneRound('completed'), 'worker')).toBe(runSection(sampleRun(), 'worker'))
})

test('the command of a hidden check is withheld', () => {
  const acceptance = [
    {
      id: 'C1',
      statement: 'Unseen cases pass',
      check: 'node secret.js',
      hidden: { a: 'b' },
      weight: 'required',
      origin: 'given',
    },
  ]
  expect(runSection(sampleRun({ contract: { acceptance } }), 'worker')).not.toContain('secret.js')
})

test('the round after an interrupted one is told to check the world first', () => {
  expect(messageOf(afterOneRound('unknown'))).toMatch(/Round 1 was interrupted.*side effects/)
})

test('a round message stays within 2,000 tokens, keeping the failure and the latest notes whole', () => {
  const output = { stdout: '回归😀'.repeat(5000), stderr: 'x'.repeat(9000) }
  const tests = { total: 2, passed: 1, failed: 1, skipped: 0, failing: ['sum > adds'] }
  const run = afterOneRound('completed', [
    { id: 'C1', status: 'fail', detail: 'One test fails.', basis: 'census', output, tests },
  ])
  for (let n = 0; n < 300; n++)
    record(run, { type: 'noted', note: { kind: 'decision', text: `choice ${n}: ${'回归😀'.repeat(200)}` } })
  const message = messageOf(run)
  expect(estimateTokens(message)).toBeLessThanOrEqual(2000)
  expect(message.isWellFormed()).toBe(true)
  expect(message).toContain('sum > adds')
  expect(message).toContain('choice 299:')
  expect(message).not.toContain('choice 0:')
})

test.each([
  [5, undefined],
  [6, 'record your decisions'],
  [7, 'stop exploring'],
  [8, 'required criteria only'],
  [9, 'nearly spent'],
])('after %i of 10 rounds the ladder says: %s', (played, advice) => {
  const run = sampleRun({ budget: { rounds: 10 } })
  for (let round = 1; round <= played; round++) record(run, { type: 'round-admitted', round })
  expect(
    /record your decisions|stop exploring|required criteria only|nearly spent/.exec(messageOf(run))?.[0],
  ).toBe(advice)
})

test("Node's own stack frames do not crowd a failure out of the round message", () => {
  const frames = '    at Test.run (node:internal/test_runner/test:1432:25)\n'.repeat(40)
  const stdout = `-1 !== 5\n    at sum.test.js:4:39\n${frames}`
  const failed = { id: 'C1', status: 'fail', detail: 'Red.', basis: 'census', output: { stdout, stderr: '' } }
  expect(messageOf(afterOneRound('completed', [failed]))).toContain('-1 !== 5\n    at sum.test.js:4:39\n```')
})
