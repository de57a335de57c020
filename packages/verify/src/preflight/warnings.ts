import { formatDuration, listOf } from 'longloop/util'
import { compareCensus, keyOf, nameOf } from '../census/index.ts'
import type { Gate } from '../gate/gate.ts'
import { matcherOf } from '../paths.ts'
import type { Project } from '../project.ts'
import { isolationHints } from './isolation.ts'
import { criteriaOf, labelOf } from './label.ts'
import type { Measurement } from './measure.ts'
import { isRed } from './objective.ts'

async function warningsOf(gate: Gate, project: Project, measurement: Measurement): Promise<string[]> {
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

export async function warningsFor(
  gate: Gate,
  project: Project,
  measurements: Measurement[],
): Promise<string[]> {
  const each = await Promise.all(measurements.map((measurement) => warningsOf(gate, project, measurement)))
  return each.flat()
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
