import type { Contract, Criterion } from 'longloop/schema'
import { hasCheck, idOf } from '../checks.ts'
import { pinnedChecks } from '../gate/further-checks.ts'
import type { Gate } from '../gate/gate.ts'
import { NO_CLAIM, verify } from '../gate/verify.ts'
import { emptyJudge } from '../judge/derive.ts'
import { openProject } from '../project.ts'
import type { Terms, Verifier } from '../verifier.ts'
import { refuseDefects } from './defects.ts'
import { pinChecks, pinRunners, rehearse } from './measure.ts'
import { OBJECTIVE_WARNING, showsObjective, withObjective } from './objective.ts'
import { conclude, failingOf } from './terms.ts'
import { warningsFor } from './warnings.ts'

const signatureOf = (criterion: Criterion) => criterion.id + (hasCheck(criterion) ? idOf(criterion) : '')

/** Excusing the only red tests would otherwise leave a Run that is done before any work. */
async function excusesAllWork(gate: Gate, { excuse }: Contract): Promise<boolean> {
  const { contract, pins } = gate
  if (pins.judge.snapshot !== pins.start || contract.acceptance.some(({ origin }) => origin === 'objective'))
    return false
  return !(await showsObjective(gate)) && showsObjective({ ...gate, contract: { ...contract, excuse } })
}

/** `gate` has the amended contract, and pins that it may change. */
export async function repin(
  gate: Gate,
  { from, judgeFrom }: Parameters<Verifier['repin']>[0],
): Promise<Terms> {
  const { pins } = gate
  const former = { ...pins.baselines }
  if (judgeFrom) Object.assign(pins, { baselines: {}, judge: emptyJudge(judgeFrom) })
  const project = await openProject(gate.tree, pins.judge.snapshot, gate.layout)
  const measurements = await pinChecks(gate, project, pinnedChecks(gate))
  if (judgeFrom) await pinRunners(gate)
  for (const { check, baseline } of measurements) {
    // The accepted tree holds the worker's source, so nothing that would excuse a test is learned from it.
    const { flaky, rewrites, canary } = former[idOf(check)] ?? baseline
    Object.assign(baseline, { flaky, rewrites, canary: canary && { rehearsed: canary.rehearsed } })
  }

  const added = measurements.filter(({ check }) => !former[idOf(check)])
  const warnings = [...from.preflight.warnings, ...(await refuseDefects(gate, project, added))]
  for (const measurement of added) await rehearse(gate, measurement)
  warnings.push(...(await warningsFor(gate, project, added)))
  if (await excusesAllWork(gate, from.contract)) {
    gate.contract = withObjective(gate.contract, pins.objectiveAssurance)
    warnings.push(OBJECTIVE_WARNING)
  }

  const { acceptance } = gate.contract
  const known = from.contract.acceptance.map(signatureOf)
  const only = acceptance.filter((criterion) => !known.includes(signatureOf(criterion))).map(({ id }) => id)
  const { verdict } = from.preflight
  const results = [
    ...(await verify(gate, { ...NO_CLAIM, tree: project.snapshot, only })).criteria,
    ...verdict.criteria,
  ]
  const criteria = acceptance.flatMap(({ id }) => results.find((result) => result.id === id) ?? [])
  const failing = new Map(
    [...from.preflight.failing, ...failingOf(gate, added)].map((entry) => [entry.test, entry]),
  )
  return conclude(gate, {
    verdict: { ...verdict, criteria },
    failing: [...failing.values()],
    warnings: [...new Set(warnings)],
  })
}
