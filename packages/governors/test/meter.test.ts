import { Policy } from 'longloop/schema'
import { expect, test } from 'vitest'
import { CallMeter } from '../src/index.ts'

const bash = (command, result = 'ok') => ({
  name: 'bash',
  args: { command },
  result,
  failed: false,
  polledLiveJob: false,
})
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat()

function factsOf(...rounds) {
  const meter = new CallMeter(Policy.parse({}).stuck)
  return rounds.map(({ calls, edited = false }) => {
    for (const call of calls) meter.record(call)
    return meter.endRound(edited)
  })
}

test.each([
  ['one call four times', times(4, () => bash('npm test')), /4 times with no edit/],
  ['the same, with other timings', times(4, (n) => bash('npm test', `failed in ${n}.2s`)), /4 times/],
  ['the same, with reads between', times(4, (n) => [bash('npm test'), bash(`cat ${n}.js`)]), /4 times/],
  [
    'one call eight times despite edits',
    times(8, (n) => [bash(`sed -i ${n}d a.js`), bash('npm test')]),
    /8 times despite/,
  ],
  ['two calls alternating', times(3, () => [bash('echo a > f'), bash('echo b > f')]), /alternated/],
])('%s is a stuck pattern', (_, calls, pattern) => {
  expect(factsOf({ calls })[0].pattern).toMatch(pattern)
})

test.each([
  ['one call three times', times(3, () => bash('npm test'))],
  ['one call with changing results', times(12, (n) => bash('npm test', `${n} failing`))],
  ['editing and testing, seven times', times(7, (n) => [bash(`sed -i ${n}d a.js`), bash('npm test')])],
  [
    'editing, with a check that stays clean',
    times(9, (n) => [bash(`sed -i ${n}d a.js`), { ...bash('tsc'), exitCode: 0 }]),
  ],
  ['polling a live job', times(12, () => ({ ...bash('sleep 1'), polledLiveJob: true }))],
])('%s is no pattern', (_, calls) => {
  expect(factsOf({ calls })[0].pattern).toBeUndefined()
})

test('a pattern spans rounds, and is not held against the round that breaks it', () => {
  const stuck = { calls: times(2, () => bash('make')) }
  const patterns = factsOf(stuck, stuck, { calls: [bash('cat Makefile')] }).map(({ pattern }) =>
    Boolean(pattern),
  )
  expect(patterns).toEqual([false, true, false])
})

test('one command that changes the workspace each round is no pattern', () => {
  const facts = factsOf(...times(7, () => ({ calls: [bash('./migrate-next')], edited: true })))
  expect(facts.filter(({ pattern }) => pattern)).toEqual([])
})

test('a read is new once, and again when its result changes', () => {
  const rounds = ['a', 'a', 'b'].map((result) => ({ calls: [bash('cd src && cat a.js | head', result)] }))
  expect(factsOf(...rounds).map(({ newReads }) => newReads)).toEqual([1, 0, 1])
})

test("an editor's `command` is no shell line", () => {
  const editor = (args) => ({ ...bash(''), name: 'str_replace_editor', args: { path: 'a.js', ...args } })
  const edits = times(4, (n) => editor({ command: 'str_replace', old_str: `${n}`, new_str: '' }))
  expect(factsOf({ calls: [editor({ command: 'view' }), ...edits] })).toMatchObject([
    { pattern: undefined, newReads: 1 },
  ])
})

test('a round only polled if it did nothing else', () => {
  const poll = { ...bash('sleep 1'), polledLiveJob: true }
  const facts = factsOf({ calls: [poll, poll] }, { calls: [poll, bash('curl localhost')] }, { calls: [] })
  expect(facts.map(({ onlyPolled }) => onlyPolled)).toEqual([true, false, false])
})
