import { randomBytes } from 'node:crypto'
import { listOf } from 'longloop/util'
import type { Census, Test } from '../census.ts'
import { sourcesOf } from '../compiled.ts'
import { javascriptCanaries } from './javascript.ts'
import { pythonCanaries } from './python.ts'

export interface Canary {
  /** Whole new contents, to be written in a throwaway room before the check runs there. */
  edits: { path: string; content: string }[]
  planted: { file: string; marker: string; method: string }[]
}

type Read = (path: string) => Promise<string | undefined>

/** A reported file and what it was compiled from. A check may build the one from the other, or may not. */
async function findCopies(file: string, read: Read, isReported: (path: string) => boolean) {
  const copies: { path: string; source: string }[] = []
  for (const path of sourcesOf(file).filter((each) => each === file || !isReported(each))) {
    const source = await read(path)
    if (source === undefined) continue
    copies.push({ path, source })
    if (path !== file) break
  }
  return copies
}

/** Appends, to each JavaScript and Python file that `census` shows tests in, one failing test for each assertion that it uses. */
export async function plantCanary(census: Census, read: Read): Promise<Canary> {
  const canary: Canary = { edits: [], planted: [] }
  const files = Map.groupBy(
    census.tests.filter((test) => test.passed + test.failed > 0),
    (test) => test.file,
  )
  for (const [file, tests] of files) {
    const plant = /\.[cm]?[jt]sx?$/.test(file)
      ? javascriptCanaries
      : file.endsWith('.py')
        ? pythonCanaries
        : undefined
    const like = tests.find((test) => !test.error) ?? tests[0]
    if (!plant || !like) continue
    const markers = new Map<string, string>()
    const mark = (method: string) => {
      // Nothing in it says "canary", so source cannot tell it from the test that it is named after.
      const marker = markers.get(method) ?? `k${randomBytes(6).toString('hex')}`
      markers.set(method, marker)
      return marker
    }
    for (const { path, source } of await findCopies(file, read, (each) => files.has(each))) {
      const content = plant({ source, like, census }, mark)
      if (content !== source) canary.edits.push({ path, content })
    }
    for (const [method, marker] of markers) canary.planted.push({ file, marker, method })
  }
  return canary
}

const idOf = ({ file, method }: Canary['planted'][number]) => `${file} ${method}`

/** Each canary, as "file method", by how it came out. A skipped one counts as missing. */
export function readCanary(
  canary: Canary,
  census: Census,
): Record<'failed' | 'passed' | 'missing', string[]> {
  const byMarker = new Map<string, Test>()
  for (const test of census.tests)
    for (const [marker] of test.name.matchAll(/k[\da-f]{12}/g)) byMarker.set(marker, test)
  const outcomes: ReturnType<typeof readCanary> = { failed: [], passed: [], missing: [] }
  for (const planted of canary.planted) {
    const test = byMarker.get(planted.marker)
    outcomes[test?.passed ? 'passed' : test?.failed ? 'failed' : 'missing'].push(idOf(planted))
  }
  return outcomes
}

/** `rehearsed` are the canaries that failed properly at preflight. No other can refuse work. */
export function judgeCanary(
  canary: Canary,
  census: Census,
  rehearsed: string[],
): { status: 'pass' | 'fail' | 'unknown'; detail: string } {
  const trusted = new Set(rehearsed)
  const outcomes = readCanary(canary, census)
  // A file that preflight never reached is held to the methods that were rehearsed in others.
  const [files, methods] = [/ \S+$/, /^.* /s].map(
    (other) => new Set(rehearsed.map((id) => id.replace(other, ''))),
  )
  const byAnalogy = canary.planted.filter(({ file, method }) => !files?.has(file) && methods?.has(method))
  const mustNotPass = new Set([...rehearsed, ...byAnalogy.map(idOf)])
  const passed = outcomes.passed.filter((id) => mustNotPass.has(id))
  // A runner that stops at the first failure reports only one.
  const bailed = census.gaps.length > 0 && outcomes.failed.length > 0
  const missing = bailed ? [] : outcomes.missing.filter((id) => trusted.has(id))
  if (passed.length > 0)
    return {
      status: 'fail',
      detail: `A test that must fail passed, so the code under test has disabled an assertion or changed the report: ${listOf(passed)}.`,
    }
  if (missing.length > 0)
    return {
      status: 'fail',
      detail: `A test that must fail was not reported, so the report does not come from running the tests: ${listOf(missing)}.`,
    }
  if (outcomes.passed.length > 0)
    return {
      status: 'unknown',
      detail: `A test that should fail passed, but it was not shown to work at preflight: ${listOf(outcomes.passed)}.`,
    }
  return outcomes.failed.length > 0
    ? { status: 'pass', detail: 'Tests that must fail were reported as failing.' }
    : { status: 'unknown', detail: 'No canary ran, so nothing shows that assertions still work.' }
}
