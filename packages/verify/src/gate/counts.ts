import { hash } from 'node:crypto'
import type { Digest, Verdict } from 'longloop/schema'
import { type Comparison, keyOf, nameOf, type Test } from '../census/index.ts'
import { getRecord, putRecord } from '../pins.ts'
import type { Tree } from '../tree/index.ts'
import type { Outcome } from './judge-check.ts'

/** What the Run's verdicts so far have seen pass. */
interface Memo {
  /** How many tests of each identity passed at most, by a short hash of it. */
  passed: Record<string, number>
  /** The names of those that the worker wrote. */
  selfWritten: Record<string, string>
}

const shortKey = (test: Test) => hash('sha1', keyOf(test), 'base64url').slice(0, 12)

/** The tests that had to run and did not, as failing. A file that did not load counts as one if its tests are unknown. */
function notRun({ missing, unreached, failed }: Comparison): Test[] {
  const known = [...missing, ...unreached]
  const files = new Set(known.map(({ file }) => file))
  const unknown = failed.filter(({ error, file }) => error && !files.has(file))
  return [...known, ...unknown].map((test) => ({ ...test, passed: 0, failed: test.passed + test.failed }))
}

/** Each test once. Where the pinned judge ran one, its word counts over the worker's version. */
function testsOf(outcomes: Outcome[]): Map<string, Test> {
  const runs = [...outcomes.flatMap(({ delivered }) => delivered ?? []), ...outcomes]
  const ran = runs.flatMap(({ execution }) => execution.census.tests.filter(({ error }) => !error))
  return new Map(
    [...outcomes.flatMap(({ comparison }) => notRun(comparison)), ...ran].map((test) => [
      shortKey(test),
      test,
    ]),
  )
}

export const selfWrittenIn = (outcomes: Outcome[]): Test[] =>
  outcomes
    .filter(({ check }) => !check.hidden)
    .flatMap(({ comparison, delivered }) => [
      ...comparison.selfWritten,
      ...(delivered?.comparison.selfWritten ?? []),
    ])

/** Counts the tests of all checks, against what earlier verdicts of the Run have seen. */
export async function countRun(tree: Tree, outcomes: Outcome[], previous: Digest | undefined) {
  const memo = previous ? await getRecord<Memo>(tree, previous) : { passed: {}, selfWritten: {} }
  const tests = testsOf(outcomes)
  const counts: Verdict['tests'] = { total: 0, passed: 0, firstPassed: 0 }
  for (const [key, { passed, failed, skipped }] of tests) {
    const isNew = passed - (memo.passed[key] ?? 0)
    counts.total += passed + failed + skipped
    counts.passed += passed
    if (isNew <= 0) continue
    counts.firstPassed += isNew
    memo.passed[key] = passed
  }
  for (const test of selfWrittenIn(outcomes))
    if (test.passed > 0) memo.selfWritten[shortKey(test)] = nameOf(test)
  const vanished = Object.entries(memo.selfWritten).flatMap(([key, name]) => (tests.has(key) ? [] : name))
  return { tests: counts, memo: await putRecord(tree, memo), vanished }
}
