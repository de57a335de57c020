export const RUNNER_NAMES = [
  'node:test',
  'vitest',
  'jest',
  'mocha',
  'pytest',
  'unittest',
  'go test',
  'cargo test',
  'maven',
  'report',
] as const
export type RunnerName = (typeof RUNNER_NAMES)[number]

export type Outcome = 'passed' | 'failed' | 'skipped'

/** Every test with one file, suite and name, and how often it ended each way. */
export interface Test extends Record<Outcome, number> {
  /** From the workspace, with forward slashes. A package's folder for Go; empty where a report names none. */
  file: string
  suite: string[]
  name: string
  /** Not a test: its file could not load, or a hook failed, so tests may have gone unseen. */
  error?: true
  /** The file that skipped it while it ran, where that is not a test file. */
  skippedBy?: string
  /** The file that holds it, where `file` is a whole Go package or Rust target. */
  definedIn?: string
}

/** What ran in one check. Plain JSON, in a stable order. */
export interface Census {
  /** Empty when no known runner reported: the check then rests on its exit code alone. */
  runners: RunnerName[]
  tests: Test[]
  /** Why the report is not complete, a sentence each. Empty when it is. */
  gaps: string[]
}

export const keyOf = ({ file, suite, name }: Pick<Test, 'file' | 'suite' | 'name'>) =>
  JSON.stringify([file, ...suite, name])

/** The name that `excuse` takes, such as "db > reconnects". An error goes by its file. */
export function nameOf({ file, suite, name, error }: Test): string {
  const place = file === '.' ? 'the root package' : file || 'errors outside any test'
  return (error ? [place, ...suite] : [...suite, name]).join(' > ')
}

export function countTests({ tests }: Census): Record<Outcome | 'total', number> {
  const sum = (outcome: Outcome) => tests.reduce((count, test) => count + test[outcome], 0)
  const [passed, failed, skipped] = [sum('passed'), sum('failed'), sum('skipped')]
  return { total: passed + failed + skipped, passed, failed, skipped }
}

/** A runner ran to its end and nothing passed or failed: its filter matched nothing, or there are no tests. */
export const matchedNothing = ({ runners, tests, gaps }: Census) =>
  runners.length > 0 && gaps.length === 0 && tests.every((test) => test.passed + test.failed === 0)

/** Over several runs of one tree, every test that failed; flaky if it also passed in a run where it never failed. */
export function failingTests(runs: Census[]): { test: string; key: string; flaky: boolean }[] {
  const failures = new Map<string, Test>()
  for (const test of runs.flatMap((run) => run.tests)) if (test.failed > 0) failures.set(keyOf(test), test)
  const clean = runs.flatMap((run) => run.tests.filter((test) => test.passed > 0 && test.failed === 0))
  const passedOnce = new Set(clean.map(keyOf))
  return [...failures].map(([key, test]) => ({ test: nameOf(test), key, flaky: passedOnce.has(key) }))
}
