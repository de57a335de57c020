import { requiredCriteria } from 'longloop/run'
import type { Contract, Criterion } from 'longloop/schema'
import { hasCheck } from '../checks.ts'
import { assess } from '../gate/assess.ts'
import type { Gate } from '../gate/gate.ts'
import { type Measurement, measurementsOf } from './measure.ts'

export const OBJECTIVE_WARNING =
  'No check can show that the objective was met, so it is a criterion of its own.'

/** `former` are the criteria before an amendment: the journal still speaks of a withdrawn one by its id. */
export function withObjective(
  contract: Contract,
  assurance: Contract['assurance'],
  former: Criterion[] = [],
): Contract {
  const { objective: statement, acceptance } = contract
  const id = `C${Math.max(0, ...[...acceptance, ...former].map((each) => Number(each.id.slice(1)))) + 1}`
  return {
    ...contract,
    assurance,
    acceptance: [...acceptance, { id, statement, weight: 'required', origin: 'objective' }],
  }
}

export function isRed(gate: Gate, { check, execution, baseline }: Measurement): boolean {
  return (
    assess(gate, check, execution, { census: execution.census, flaky: baseline.flaky }).result.status ===
    'fail'
  )
}

/** Only a check that is red at the start, and whose judge the worker does not write, can show that something was achieved. */
export async function showsObjective(gate: Gate): Promise<boolean> {
  const measurements = await measurementsOf(gate, requiredCriteria(gate.contract).filter(hasCheck))
  return measurements.some((measurement) => !measurement.baseline.selfWritten && isRed(gate, measurement))
}
