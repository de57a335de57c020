import { failingTests, keyOf } from '../census/index.ts'
import type { Check } from '../checks.ts'
import { judgePaths } from '../judge/derive.ts'
import { type Baseline, getRecord } from '../pins.ts'
import { assess } from './assess.ts'
import { execute, type Execution } from './execute.ts'
import type { Gate } from './gate.ts'
import { withHidden } from './hidden.ts'

/** Reruns a check on the tree that its judge was pinned from, and returns the keys of the tests that flake there. */
export async function findFlaky(gate: Gate, check: Check, first: Pick<Execution, 'census' | 'durationMs'>) {
  const { flakyReruns, rerunUnder } = gate.config
  const snapshot = await withHidden(gate, check, gate.pins.start)
  const runs = [first.census]
  for (let attempt = 1; attempt <= flakyReruns && first.durationMs < rerunUnder; attempt++)
    runs.push((await execute(gate, check, { snapshot, attempt, keepGoing: true })).census)
  return failingTests(runs).flatMap(({ key, flaky }) => (flaky ? key : []))
}

/**
 * Assesses a run against preflight's. A test that passed its one run there may still be flaky:
 * the starting tree can tell, if nothing else moved.
 */
export async function holdToBaseline(gate: Gate, check: Check, execution: Execution, baseline: Baseline) {
  const { census, mayBeCutShort } = await getRecord<Execution>(gate.tree, baseline.execution)
  const pinned = new Set(mayBeCutShort ? judgePaths(gate.pins.judge) : [])
  const standard = { census, flaky: baseline.flaky, wasUnreached: (file: string) => pinned.has(file) }
  const assessment = assess(gate, check, execution, standard)
  const { failed } = assessment.comparison
  const { pins, dependencies } = gate
  if (failed.length === 0 || pins.judge.snapshot !== pins.start || dependencies.digest !== pins.dependencies)
    return assessment
  const passedThen = new Set(census.tests.filter((test) => test.failed === 0).map(keyOf))
  if (!failed.every((test) => passedThen.has(keyOf(test)))) return assessment
  const flaky = await findFlaky(gate, check, { census, durationMs: baseline.durationMs })
  return assess(gate, check, execution, { ...standard, flaky: [...baseline.flaky, ...flaky] })
}
