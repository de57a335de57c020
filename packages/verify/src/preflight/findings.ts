import { formatCommand } from 'longloop/run'
import type { Contract, Criterion, Preflight } from 'longloop/schema'
import { clip, clipStart, formatDuration, listOf, LongLoopError, oneLine } from 'longloop/util'
import { compareCensus, failingTests, keyOf, matchedNothing, nameOf } from '../census/index.ts'
import { type Check, hasCheck, idOf } from '../checks.ts'
import type { Gate } from '../gate/gate.ts'
import { assessIn } from '../gate/judge-check.ts'
import { judgePaths } from '../judge/derive.ts'
import { isTestPath } from '../judge/kinds.ts'
import { matcherOf } from '../paths.ts'
import type { Project } from '../project.ts'
import { isolationHints } from './isolation.ts'
import { hasTests, type Measurement } from './measure.ts'

const MAX_FAILING = 200
const SHOWN_JUDGE = 20
/** A launcher that is there, and says that the program it was asked for is not. */
const MISSING_PROGRAM =
  /^\S*python\S*: No module named (pytest|mypy|ruff|tox|nox|flake8|pylint|coverage)$|could not determine executable to run|Command "[^"]+" not found|npx canceled due to missing packages|no such command: \S+/m

const criteriaOf = (contract: Contract, check: Check): Criterion[] =>
  contract.acceptance.filter((criterion) => hasCheck(criterion) && idOf(criterion) === idOf(check))

function labelOf(contract: Contract, check: Check): string {
  const ids = criteriaOf(contract, check).map(({ id }) => id)
  const command = `\`${clip(oneLine(formatCommand(check.check)), 120)}\``
  return ids.length > 0 ? `${ids.join(', ')} (${command})` : command
}

/** Why the gate could never decide this check. */
function defectOf({ check, execution, baseline }: Measurement, project: Project): string | undefined {
  const { unrunnable, census, exitCode, stdout, stderr } = execution
  const isEmptyRun = matchedNothing(census)
  if (baseline.unwritten.length > 0 && !(isEmptyRun && exitCode === 0 && hasTests(project))) return undefined
  const cause = unrunnable ?? (exitCode === 0 ? undefined : MISSING_PROGRAM.exec(`${stdout}\n${stderr}`)?.[0])
  if (cause && census.tests.length === 0) return `cannot run: ${cause}`
  if (!isEmptyRun || !(hasTests(project) || check.hidden || census.tests.length > 0)) return undefined
  const output = check.hidden ? '' : `\n${clipStart(`${stdout}\n${stderr}`.trim(), 400)}`
  return `runs none of the project's tests. Check its filter or path.${output}`
}

/** Throws for a required check that could never pass on merit. Returns warnings about the other such checks. */
export async function refuseDefects(
  gate: Gate,
  project: Project,
  measurements: Measurement[],
): Promise<string[]> {
  const { contract } = gate
  const warnings: string[] = []
  for (const measurement of measurements) {
    const { check, execution } = measurement
    const defect = defectOf(measurement, project)
    if (!defect) continue
    const hints = await isolationHints(check, execution, project, contract.network)
    const message = [`The check of ${labelOf(contract, check)} ${defect}`.trim(), ...hints].join('\n')
    const criteria = criteriaOf(contract, check)
    if (criteria.length === 0 || criteria.some(({ weight }) => weight === 'required'))
      throw new LongLoopError('refused', message)
    warnings.push(message)
  }
  return warnings
}

export function isRed(gate: Gate, { check, execution, baseline }: Measurement): boolean {
  return (
    assessIn(gate, check, execution, { census: execution.census, flaky: baseline.flaky }).result.status ===
    'fail'
  )
}

export async function warningsOf(gate: Gate, project: Project, measurement: Measurement): Promise<string[]> {
  const { check, execution, baseline } = measurement
  const { census, timedOut, timeoutMs, unrunnable } = execution
  const label = labelOf(gate.contract, check)
  if (criteriaOf(gate.contract, check).length === 0) return []
  if (baseline.unwritten.length > 0)
    return [`${label} calls what the worker has yet to write: ${listOf(baseline.unwritten)}.`]
  if (baseline.selfWritten) return [`${label} has no tests to run until the worker writes some.`]
  if (unrunnable) return []
  const flaky = census.tests.filter((test) => baseline.flaky.includes(keyOf(test))).map(nameOf)
  const hints = await isolationHints(check, execution, project, gate.contract.network)
  return [
    timedOut &&
      `${label} timed out after ${formatDuration(timeoutMs)}. Give it a longer \`timeout\` if it needs one.`,
    !isRed(gate, measurement) && `${label} is green already, so it cannot show that the work was done.`,
    baseline.flaky.length > 0 &&
      `${label} is flaky${check.hidden ? '' : `: ${listOf(flaky)}`}. A failure of these tests is overlooked.`,
    census.runners.length === 0 &&
      !timedOut &&
      `${label} gives no test census, so it rests on its exit code alone.`,
    ...hints.map((hint) => `${label} fails or skips tests, perhaps from isolation. ${hint}`),
  ].filter((warning) => warning !== false)
}

/** Patterns in the contract that match nothing, and so are probably mistyped. */
export function idlePatterns(
  { contract, pins, dependencies }: Gate,
  project: Project,
  measurements: Measurement[],
): string[] {
  const paths = [...project.files.keys(), ...Object.keys(pins.secrets), ...dependencies.generated]
  const idle = (patterns: string[]) => patterns.filter((pattern) => !paths.some(matcherOf([pattern])))
  const excuses = (excuse: string) =>
    measurements.some(({ execution: { census } }) => {
      const failing = census.tests.map((test) => ({ ...test, failed: 1 }))
      return compareCensus(census, { ...census, tests: failing }, { excuse: [excuse] }).excused.length > 0
    })
  return [
    ...idle(contract.freeze).map((pattern) => `\`freeze\` lists ${pattern}, which matches no file.`),
    ...idle(contract.thaw).map((pattern) => `\`thaw\` lists ${pattern}, which matches no file.`),
    ...contract.excuse
      .filter((excuse) => !excuses(excuse))
      .map((excuse) => `\`excuse\` lists "${excuse}", which matches no test.`),
  ]
}

/** The failing tests that are not excused yet. Hidden ones keep their names to themselves. */
export function failingOf({ contract }: Gate, measurements: Measurement[]): Preflight['failing'] {
  const failing = measurements.flatMap(({ check, execution: { census }, baseline }) => {
    if (check.hidden) return []
    const excused = new Set(compareCensus(census, census, { excuse: contract.excuse }).excused.map(keyOf))
    return failingTests([census])
      .filter(({ key }) => !excused.has(key))
      .map(({ test, key }) => ({ test, flaky: baseline.flaky.includes(key) }))
  })
  return [...new Map(failing.map((entry) => [entry.test, entry])).values()].slice(0, MAX_FAILING)
}

/** Scripts and config come first: they are what a person may not expect to be pinned. */
export function summarizeJudge({ pins }: Gate): Preflight['judge'] {
  const paths = judgePaths(pins.judge).sort((a, b) => Number(isTestPath(a)) - Number(isTestPath(b)))
  return { files: paths.length, paths: paths.slice(0, SHOWN_JUDGE) }
}
