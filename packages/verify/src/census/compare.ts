import { listOf, plural } from 'longloop/util'
import { type Census, keyOf, nameOf, type Test } from './census.ts'

export interface Allowances {
  /** Tests by `nameOf`, with or without their file before it; or whole suites and files. */
  excuse: string[]
  /** Whether a file is thawed: its tests may change, but thawed files must still run some, and pass. */
  thawed?: (file: string) => boolean
  /** Keys of tests shown to flake on the starting tree. */
  flaky?: string[]
  /** Whether a file that preflight saw no test in may have had some, in a step that did not run. */
  wasUnreached?: (file: string) => boolean
}

export interface Comparison {
  /** The census allows a pass. So it does when no runner reported, then or now: the exit code decides. */
  holds: boolean
  /** The runners were bound to exit with an error: the report is complete, and has failures, all excused or flaky. */
  excusesExit: boolean
  /** Why it does not hold, a sentence each, naming the first few tests. */
  problems: string[]
  failed: Test[]
  missing: Test[]
  /** Did not run because of an error that is among `failed`. */
  unreached: Test[]
  /** Is skipped now, though it ran at preflight, or is new where nothing ran. */
  skipped: Test[]
  excused: Test[]
  flaky: Test[]
  /** Gone from a thawed file. */
  thawed: Test[]
  /** Not seen at preflight, though preflight saw all there was in its file. */
  selfWritten: Test[]
}

const holderOf = ({ definedIn, file }: Test) => definedIn ?? file
const ran = (test: Test) => test.passed + test.failed

/** A test's file, then each suite that it is in, then itself. */
const scopesOf = ({ file, suite, name }: Test) =>
  [...suite, name, ''].map((_, depth, path) => JSON.stringify([file, ...path.slice(0, depth)]))
const scopeOfError = ({ file, suite }: Test) => JSON.stringify([file, ...suite])

/** Names may hold a time, a port, an address or a random id, which differs on every run. */
const VOLATILE =
  /\d\d:\d\d:\d\d(\.\d+)?|\d{4}-\d\d-\d\d|0\.\d{6,}|\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b|0x[\da-f]{6,}|\d{10,}|(?<=(localhost|\.\d{1,3}):)\d{4,5}/gi

function byKey({ tests }: Census): Map<string, Test> {
  const merged = new Map<string, Test>()
  for (const test of tests) {
    const key = keyOf(test).replace(VOLATILE, '#')
    const { passed = 0, failed = 0, skipped = 0 } = merged.get(key) ?? {}
    merged.set(key, {
      ...test,
      passed: passed + test.passed,
      failed: failed + test.failed,
      skipped: skipped + test.skipped,
    })
  }
  return merged
}

const prefixesOf = (path: string[]) => path.map((_, at) => path.slice(0, at + 1).join(' > '))

/**
 * Tests share names. So a name that covers a failure at preflight excuses only that:
 * as many of its namesakes must pass as did then.
 */
function excuser(excuse: string[], before: Census): (test: Test, first?: Test, now?: Test) => boolean {
  const given = new Set(excuse)
  const namesFor = (test: Test) => {
    const path = [...test.suite, test.name]
    const names =
      given.size > 0 ? [nameOf(test), ...prefixesOf(path), ...prefixesOf([test.file, ...path])] : []
    return names.filter((name) => given.has(name))
  }
  const forFailures = new Set(before.tests.filter((test) => test.failed > 0).flatMap(namesFor))
  return (test, first, now) =>
    namesFor(test).some((name) => !forFailures.has(name) || (now?.passed ?? 0) >= (first?.passed ?? 0))
}

/** Holds a census to preflight's: every test seen then must run and pass, unless it is allowed not to. */
export function compareCensus(before: Census, now: Census, allow: Allowances): Comparison {
  const [earlier, later] = [byKey(before), byKey(now)]
  const isExcused = excuser(allow.excuse, before)
  const flakyKeys = new Set(allow.flaky)
  const found: Omit<Comparison, 'holds' | 'excusesExit' | 'problems'> = {
    failed: [],
    missing: [],
    unreached: [],
    skipped: [],
    excused: [],
    flaky: [],
    thawed: [],
    selfWritten: [],
  }

  const unseen = new Set(
    before.tests
      .filter((test) => test.failed > 0)
      .map((test) => (test.error ? scopeOfError(test) : keyOf(test))),
  )
  const seenFiles = new Set(before.tests.map(holderOf))
  const wasUnseen = (test: Test) =>
    (!seenFiles.has(holderOf(test)) && allow.wasUnreached?.(holderOf(test))) ||
    before.gaps.length > 0 ||
    before.runners.length === 0 ||
    scopesOf(test).some((scope) => unseen.has(scope))
  const hadTests = before.tests.some((test) => ran(test) > 0)
  const skippedAtFirst = new Set(before.tests.filter((test) => test.skipped > 0).map(keyOf))

  for (const [key, test] of later) {
    const first = earlier.get(key)
    const hidden = !first && (wasUnseen(test) || scopesOf(test).some((scope) => skippedAtFirst.has(scope)))
    if (!first && !hidden && !test.error) found.selfWritten.push(test)
    // A new test for another platform takes nothing from the proof that the old ones give.
    const isOptional = !first && hadTests
    if (test.failed > 0)
      found[isExcused(test, first, test) ? 'excused' : flakyKeys.has(keyOf(test)) ? 'flaky' : 'failed'].push(
        test,
      )
    // Where preflight could not see, a skip in the tests themselves may have been there all along.
    else if (
      test.skipped > (first?.skipped ?? 0) &&
      !isExcused(test, first, test) &&
      (!(hidden || isOptional) || test.skippedBy)
    )
      found.skipped.push(test)
  }

  const running = new Set(now.tests.filter((test) => ran(test) > 0).flatMap(scopesOf))

  const broken = new Set(found.failed.filter((test) => test.error).map(scopeOfError))
  const isThawed = (test: Test) => allow.thawed?.(holderOf(test)) ?? false
  const thawedStillRun = now.tests.some((test) => ran(test) > 0 && isThawed(test))
  const stillSkipped = new Set(found.skipped.map(keyOf))
  for (const [key, test] of earlier) {
    const current = later.get(key)
    if (
      isExcused(test, test, current) ||
      ran(test) <= (current ? ran(current) : 0) ||
      (current && stillSkipped.has(keyOf(current)))
    )
      continue
    // What could not load must show its tests now. A test that failed early may turn out to have subtests.
    const shown = test.error
      ? !test.file || running.has(scopeOfError(test))
      : !current && running.has(keyOf(test))
    if (shown) continue
    if (scopesOf(test).some((scope) => broken.has(scope))) found.unreached.push(test)
    else found[thawedStillRun && isThawed(test) ? 'thawed' : 'missing'].push(test)
  }

  const problems = describe(found, before, now)
  const holds = problems.length === 0
  const excusesExit =
    now.gaps.length + found.failed.length === 0 && found.excused.length + found.flaky.length > 0
  return { holds, excusesExit, problems, ...found }
}

function describe(
  { failed, missing, skipped }: Pick<Comparison, 'failed' | 'missing' | 'skipped'>,
  before: Census,
  now: Census,
): string[] {
  const name = (test: Test) => nameOf(test) + (test.skippedBy ? ` (by ${test.skippedBy})` : '')
  const say = (tests: Test[], what: string, noun = 'test') =>
    tests.length > 0
      ? [`${plural(tests.length, noun)} ${what}: ${listOf(tests.slice(0, 5).map(name), 5, tests.length)}.`]
      : []
  // A gap that a green preflight had too is how this check always ends.
  const usual = before.tests.length > 0 && before.tests.every((test) => test.failed === 0) ? before.gaps : []
  const problems = [
    ...say(
      failed.filter((test) => !test.error),
      'failed',
    ),
    ...say(
      failed.filter((test) => test.error),
      'in loading or setting up',
      'error',
    ),
    ...say(skipped, 'must run, and got skipped'),
    ...say(
      missing.filter((test) => !test.error),
      'seen at preflight did not run',
    ),
    ...say(
      missing.filter((test) => test.error),
      'that could not load at preflight still ran no test',
      'file',
    ),
    ...now.gaps.filter((gap) => !usual.includes(gap)),
  ]
  const expected = before.runners.length + now.runners.length > 0
  if (problems.length === 0 && expected && !now.tests.some((test) => ran(test) > 0))
    problems.push('No test ran.')
  return problems
}
