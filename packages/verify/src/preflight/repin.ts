import type { Contract, Criterion } from 'longloop/schema'
import { hasCheck, idOf } from '../checks.ts'
import { pinnedChecks } from '../gate/further-checks.ts'
import type { Gate } from '../gate/gate.ts'
import { NO_CLAIM, verify } from '../gate/verify.ts'
import { emptyJudge } from '../judge/derive.ts'
import { openProject } from '../project.ts'
import type { Terms, Verifier } from '../verifier.ts'
import { refuseDefects } from './defects.ts'
import { measurementsOf, pinChecks, pinRunners, rehearse } from './measure.ts'
import { OBJECTIVE_WARNING, showsObjective, withObjective } from './objective.ts'
import { conclude, failingOf } from './terms.ts'
import { idlePatterns, warningsFor } from './warnings.ts'

const signatureOf = (criterion: Criterion) => criterion.id + (hasCheck(criterion) ? idOf(criterion) : '')

const hasObjective = ({ acceptance }: Contract) => acceptance.some(({ origin }) => origin === 'objective')

/** An amendment that takes away the last red check would otherwise leave a Run that is done with no work. */
async function losesObjective(gate: Gate, former: Contract): Promise<boolean> {
  if (hasObjective(gate.contract) || (await showsObjective(gate))) return false
  return showsObjective({ ...gate, contract: former })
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
  // A tree that a person accepted is green throughout, which is nothing to warn of.
  const isAtStart = pins.judge.snapshot === pins.start
  const current = isAtStart ? await measurementsOf(gate, pinnedChecks(gate)) : added
  const warnings = await refuseDefects(gate, project, current)
  for (const measurement of added) await rehearse(gate, measurement)
  warnings.push(...(await warningsFor(gate, project, current)))
  warnings.push(...(isAtStart ? idlePatterns(gate, project, current) : from.preflight.warnings))
  if (await losesObjective(gate, from.contract))
    gate.contract = withObjective(gate.contract, pins.objectiveAssurance, from.contract.acceptance)
  if (isAtStart && hasObjective(gate.contract) && !(await showsObjective(gate)))
    warnings.push(OBJECTIVE_WARNING)

  const { acceptance } = gate.contract
  const known = from.contract.acceptance.map(signatureOf)
  const only = acceptance.filter((criterion) => !known.includes(signatureOf(criterion))).map(({ id }) => id)
  const { verdict } = from.preflight
  const results = [
    ...(await verify(gate, { ...NO_CLAIM, tree: project.snapshot, only })).criteria,
    ...verdict.criteria,
  ]
  const criteria = acceptance.flatMap(({ id }) => results.find((result) => result.id === id) ?? [])
  return conclude(gate, {
    verdict: { ...verdict, criteria },
    failing: isAtStart ? failingOf(gate, current) : from.preflight.failing,
    warnings: [...new Set(warnings)],
  })
}
