import { clipStart, LongLoopError } from 'longloop/util'
import { matchedNothing } from '../census/index.ts'
import type { Gate } from '../gate/gate.ts'
import type { Project } from '../project.ts'
import { isolationHints } from './isolation.ts'
import { criteriaOf, labelOf } from './label.ts'
import { hasTests, type Measurement } from './measure.ts'

/** A launcher that is there, and says that the program it was asked for is not. */
const MISSING_PROGRAM =
  /^\S*python\S*: No module named (pytest|mypy|ruff|tox|nox|flake8|pylint|coverage)$|could not determine executable to run|Command "[^"]+" not found|npx canceled due to missing packages|no such command: \S+/m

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
