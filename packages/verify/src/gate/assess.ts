import type { CriterionResult } from 'longloop/schema'
import { clipStart, formatDuration, listOf, plural } from 'longloop/util'
import {
  type Allowances,
  type Census,
  compareCensus,
  type Comparison,
  countTests,
  nameOf,
  sourcesOf,
} from '../census/index.ts'
import type { Check } from '../checks.ts'
import { thawTest } from '../judge/edits.ts'
import type { Execution } from './execute.ts'
import type { Gate } from './gate.ts'

const SHOWN_TESTS = 20
/** A runner exits with the same error for this as for a failing test. */
const MISSED_COVERAGE =
  /\b(coverage|uncovered)\b.{0,200}\b(not meet|exceeds?) .{0,200}threshold|coverage threshold for .{0,80} not met|Required test coverage of \S+ not reached/i

/** What a run of a check is compared with. */
interface Standard extends Pick<Allowances, 'flaky' | 'wasUnreached'> {
  census: Census
}

export interface Assessment {
  result: Omit<CriterionResult, 'id'>
  execution: Execution
  comparison: Comparison
}

/** The exit code of a check whose only failing tests are excused or flaky. */
function excusedExitProblems({ exitCode, mayBeCutShort, keptGoing, stdout, stderr }: Execution): string[] {
  if (MISSED_COVERAGE.test(stdout + stderr)) return ['The check missed a coverage threshold.']
  if (!mayBeCutShort) return []
  return keptGoing
    ? [`The check exited ${exitCode}, even with its runners told to overlook the excused and flaky tests.`]
    : [
        `The check exited ${exitCode}. Its failing tests are excused or flaky, but may have kept a later step from running. The test runner needs a check of its own.`,
      ]
}

function problemsOf({ expect, hidden }: Check, execution: Execution, comparison: Comparison): string[] {
  const { exitCode, timedOut, timeoutMs, judgeChanged, stdoutMatches, fileExists } = execution
  if (timedOut) return [`The check timed out after ${formatDuration(timeoutMs)}.`]
  const { failed, missing, skipped } = comparison
  const exit = expect?.exit ?? 0
  const problems: string[] = []
  if (judgeChanged.length > 0)
    problems.push(`The judge was changed while the check ran${hidden ? '' : `: ${listOf(judgeChanged)}`}.`)
  if (exit === 0 && comparison.excusesExit) problems.push(...excusedExitProblems(execution))
  else if (exitCode !== exit)
    problems.push(`The check exited ${exitCode}${exit === 0 ? '' : `, not ${exit}`}.`)
  if (!stdoutMatches)
    problems.push(`Its output does not match ${hidden ? 'the pattern' : `/${expect?.stdout}/`}.`)
  if (!fileExists) problems.push(`${expect?.file} does not exist after it.`)
  // A check that is meant to exit with an error is meant to have failing tests too.
  if (exit !== 0 || comparison.holds) return problems
  if (!hidden) return [...problems, ...comparison.problems]
  const unseen = missing.length + skipped.length
  return [...problems, `Of the hidden tests, ${failed.length} failed and ${unseen} did not run.`]
}

/** Holds one run of a check to its expectations, and to the census of the start. */
export function assess(
  { contract, config }: Gate,
  check: Check,
  execution: Execution,
  standard: Standard,
): Assessment {
  const isThawed = thawTest(contract.thaw)
  const thawed = (file: string) => file !== '' && sourcesOf(file).some(isThawed)
  const { census, unrunnable, durationMs } = execution
  const comparison = compareCensus(standard.census, census, { ...standard, excuse: contract.excuse, thawed })
  const tail = (text: string) => clipStart(text, config.outputTail)
  const output = check.hidden ? undefined : { stdout: tail(execution.stdout), stderr: tail(execution.stderr) }
  if (unrunnable) {
    const detail = `The check could not start${check.hidden ? '.' : `: ${unrunnable}`}`
    return {
      execution,
      comparison,
      result: { status: 'unknown', basis: 'none', unrunnable: true, detail, output },
    }
  }
  const problems = problemsOf(check, execution, comparison)
  const counts = countTests(census)
  // Tests that did not run must not drop out of the count.
  const atStart = countTests(standard.census)
  if (!comparison.holds) counts.total = Math.max(counts.total, atStart.total - atStart.skipped)
  const hasCensus = census.runners.length + standard.census.runners.length > 0
  const blocking = check.hidden ? [] : [...comparison.failed, ...comparison.skipped, ...comparison.missing]
  const passed = hasCensus
    ? `${counts.passed} of ${plural(counts.total, check.hidden ? 'hidden test' : 'test')} passed.`
    : `The check exited ${execution.exitCode}. It gave no census, so this rests on the exit code alone.`
  return {
    execution,
    comparison,
    result: {
      status: problems.length === 0 ? 'pass' : 'fail',
      basis: hasCensus ? 'census' : 'exit-code',
      detail: problems.join(' ') || passed,
      tests: hasCensus ? { ...counts, failing: blocking.slice(0, SHOWN_TESTS).map(nameOf) } : undefined,
      output,
      durationMs,
    },
  }
}
