import { requiredCriteria } from 'longloop/run'
import type { Contract } from 'longloop/schema'
import { hasCheck, idOf } from '../checks.ts'
import { assess } from '../gate/assess.ts'
import type { Execution } from '../gate/execute.ts'
import type { Gate } from '../gate/gate.ts'
import { getRecord } from '../pins.ts'
import type { Measurement } from './measure.ts'

export const OBJECTIVE_WARNING =
  'No check can show that the objective was met, so it is a criterion of its own.'

export function withObjective(contract: Contract, assurance: Contract['assurance']): Contract {
  const { objective: statement, acceptance } = contract
  const id = `C${Math.max(0, ...acceptance.map((criterion) => Number(criterion.id.slice(1)))) + 1}`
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
  for (const check of requiredCriteria(gate.contract).filter(hasCheck)) {
    const baseline = gate.pins.baselines[idOf(check)]
    if (!baseline || baseline.selfWritten) continue
    if (
      isRed(gate, { check, baseline, execution: await getRecord<Execution>(gate.tree, baseline.execution) })
    )
      return true
  }
  return false
}
