import { record, sampleRun } from '@longloop/fixtures/sample-run'
import { expect, test } from 'vitest'
import { checkPlan, PlanRequest } from '../src/plan.ts'

const task = (title, more) => ({ title, addresses: ['C1'], ...more })
const active = (title, scope) => task(title, { status: 'in-progress', writeScope: [scope] })
const check = (tasks, run = sampleRun()) => checkPlan(run, PlanRequest.parse({ tasks }))

test('tasks are numbered by position, and may work side by side in separate scopes', () => {
  const tasks = check([active('a', 'src/a'), active('b', 'src/ab/**'), task('c', { dependsOn: ['T1'] })])
  expect(tasks.map(({ id }) => id)).toEqual(['T1', 'T2', 'T3'])
})

test.each([
  ['names no real criterion', [task('a', { addresses: ['C9'] })], 'no criterion C9'],
  ['repeats an id', [task('a', { id: 'T2' }), task('b')], 'Two tasks have the id T2'],
  ['depends on a missing task', [task('a', { dependsOn: ['T7'] })], 'T7, which is not in the plan'],
  [
    'has a cycle',
    [task('a', { dependsOn: ['T2'] }), task('b', { dependsOn: ['T1'] }), task('c')],
    'T1, T2 can never start',
  ],
  [
    'has overlapping work',
    [active('a', 'src/'), active('b', 'src/**/*.ts')],
    'T1 and T2 are both in progress',
  ],
])('a plan that %s is refused', (_, tasks, message) => {
  expect(() => check(tasks)).toThrow(message)
})

test('after a stall the plan must differ from the last, and from every dead end', () => {
  const run = record(sampleRun(), { type: 'planned', tasks: check([task('Patch the parser')]) })
  record(run, { type: 'noted', note: { kind: 'dead-end', text: 'Use a regex', check: 'npm test' } })
  record(run, { type: 'round-admitted', round: 1 })
  record(run, { type: 'decided', decision: { kind: 'assess', effect: 'add', stall: 2, why: 'It looped.' } })
  expect(() => check([task('patch the parser!')], run)).toThrow('different approach')
  expect(() => check([task('Use a regex')], run)).toThrow('dead end')
  expect(check([task('Rewrite the lexer')], run)).toHaveLength(1)
})
