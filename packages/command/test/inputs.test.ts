import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { ContractRequest } from 'longloop/schema'
import { afterAll, expect, test } from 'vitest'
import { parseLine } from '../src/grammar/index.ts'
import { amendmentsOf, contractOf } from '../src/inputs.ts'

const folder = mkdtempSync(join(tmpdir(), 'longloop-inputs-'))
afterAll(() => rmSync(folder, { recursive: true }))

const contractFrom = async (line) => ContractRequest.parse(await contractOf(parseLine(line), folder))

test.each([
  ['--rounds=3', { budget: { rounds: 3 } }],
  ['--rounds 08', { budget: { rounds: 8 } }],
  ['--tokens 1.5M --time 1h30m', { budget: { tokens: 1_500_000, time: 5_400_000 } }],
  [
    '--tool-calls 9 --cost 0.5 --on-exhaust handoff',
    { budget: { toolCalls: 9, cost: 0.5, onExhaust: 'handoff' } },
  ],
  ['--gate stubs=off --gate toolchain=observe', { gates: { stubs: 'off', toolchain: 'observe' } }],
  ['--non-goal a --non-goal b --network --review 2', { nonGoals: ['a', 'b'], network: true, review: 2 }],
  ['--file a.md --deliverable "A note"', { deliverables: [{ path: 'a.md' }], deliverable: 'A note' }],
  [
    '--accept Clear --check make --timeout 2m',
    { acceptance: [{ statement: 'Clear' }, { statement: 'make passes', check: 'make', timeout: 120_000 }] },
  ],
])('%s reaches the contract', async (flags, keys) => {
  expect(await contractFrom(`x ${flags}`)).toMatchObject(keys)
})

test.each([
  ['x --rounds 0', '--rounds 0: rounds must be more than 0'],
  ['x --rounds 1001', 'must be at most 1000'],
  ['x --rounds 2.5', 'must be a whole number'],
  ['x --time 90', '--time 90: time must be a duration with a unit'],
  ['x --mode fast', '--mode fast: mode must be one of inline, fresh, hybrid'],
  ['x --freeze ../a', 'must be a path inside the workspace'],
  ['x --gate stub=off', 'gates.stub is not a known key'],
  ['x --gate __proto__=off', 'is not a known key'],
  ['x --review lots', '--review lots'],
  ['x --accept "Lint | "', 'check must not be blank'],
  ['x --accept "Lint | make | stdout /(/"', 'must be a valid regular expression'],
  ['x --accept "Lint | make | stdout clean"', 'stdout /pattern/'],
  ['x --accept "Report exists | file out.html"', 'needs a command before it'],
  ['x --accept "Report | make | file a | file b"', 'each kind of expectation once'],
  ['x --accept "Report | file a | exit 0"', 'needs a command before it'],
  ['x --timeout 1m', '--timeout needs a check'],
  ['--check make', 'Give an objective'],
])('%s is refused by name', async (line, message) => {
  await expect(contractFrom(line)).rejects.toThrow(message)
})

test("flags add to a file's lists and override its values", async () => {
  writeFileSync(
    join(folder, 'c.yml'),
    'objective: Old\nfreeze: [a]\nmode: fresh\nbudget: { rounds: 9, time: 1h }\nacceptance: [{ statement: S }]',
  )
  expect(await contractFrom('New --contract c.yml --freeze b --rounds 2 --check make')).toMatchObject({
    objective: 'New',
    freeze: ['a', 'b'],
    mode: 'fresh',
    budget: { rounds: 2, time: 3_600_000 },
    acceptance: [{ statement: 'S' }, { check: 'make' }],
  })
})

test('a reworded criterion keeps what the flag cannot say', () => {
  const kept = {
    weight: 'nice-to-have',
    expect: { exit: 3 },
    report: 'junit.xml',
    hidden: { cases: '/private' },
  }
  const contract = { acceptance: [{ id: 'C1', statement: 'Old', check: 'old', timeout: 5000, ...kept }] }
  expect(
    amendmentsOf(parseLine('amend --change "C1 | New | new | exit 3" --withdraw C2 --rounds 9'), contract),
  ).toEqual([
    { kind: 'change', id: 'C1', criterion: { statement: 'New', check: 'new', timeout: '5000ms', ...kept } },
    { kind: 'withdraw', id: 'C2' },
    { kind: 'budget', budget: { rounds: '9' } },
  ])
  expect(() => amendmentsOf(parseLine('amend --change "C1 | New | ! old"'), contract)).toThrow(
    'C1 expects exit 3',
  )
  const [{ criterion }] = amendmentsOf(parseLine('amend --change "c1 | New"'), contract)
  expect(criterion).toEqual({ statement: 'New', check: 'old', timeout: '5000ms', ...kept })
})
