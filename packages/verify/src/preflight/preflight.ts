import { randomUUID } from 'node:crypto'
import { relative, resolve, sep } from 'node:path'
import { requiredCriteria } from 'longloop/run'
import type { ContractRequest } from 'longloop/schema'
import { LongLoopError } from 'longloop/util'
import { hashSecrets } from '../gate/frozen.ts'
import { pinnedChecks } from '../gate/further-checks.ts'
import { type Equipment, openGate } from '../gate/gate.ts'
import { NO_CLAIM, verify } from '../gate/verify.ts'
import { emptyJudge } from '../judge/derive.ts'
import { Layout } from '../paths.ts'
import type { Pins } from '../pins.ts'
import { openProject } from '../project.ts'
import { detectToolchain } from '../toolchain/index.ts'
import type { GateContext, Terms, Verifier } from '../verifier.ts'
import { draftContract } from './contract.ts'
import { refuseDefects } from './defects.ts'
import { pinChecks, pinRunners, rehearse } from './measure.ts'
import { OBJECTIVE_WARNING, showsObjective, withObjective } from './objective.ts'
import { conclude, failingOf } from './terms.ts'
import { idlePatterns, warningsFor } from './warnings.ts'

async function pinStart({ tree, config }: Equipment, request: ContractRequest) {
  const { workspace } = tree.place
  const scope = await tree.pin()
  const { root, quarantined } = await tree.scope(scope)
  const start = await tree.snapshot(scope)
  const layout = new Layout(relative(resolve(workspace, root), workspace).split(sep).join('/'))
  const project = await openProject(tree, start, layout)
  const { digest, installed } = await tree.dependencies(scope)
  const environments = installed.flatMap((folder) =>
    folder.endsWith('node_modules') ? [] : `${folder}/pyvenv.cfg`,
  )
  const toolchain = await detectToolchain({
    files: [...project.files.keys(), ...environments],
    read: project.read,
  })
  const pins: Pins = {
    nonce: randomUUID(),
    config,
    scope,
    base: layout.base,
    start,
    secrets: await hashSecrets(workspace, quarantined),
    dependencies: digest,
    runners: { programs: [], prints: [] },
    judge: emptyJudge(start),
    toolchain: toolchain.map(({ command }) => command),
    objectiveAssurance: request.assurance ?? 'independent',
    baselines: {},
    hidden: {},
  }
  return { pins, project, toolchain }
}

export async function preflight(
  equipment: Equipment,
  request: ContractRequest,
  { gateOnly, ...settled }: Parameters<Verifier['preflight']>[1],
  context: GateContext,
): Promise<Terms> {
  context.onStep?.('Reading the workspace')
  const { pins, project, toolchain } = await pinStart(equipment, request)
  const gate = await openGate(equipment, pins, draftContract(request, settled, toolchain), context)
  const measurements = await pinChecks(gate, project, pinnedChecks(gate))
  const warnings = await refuseDefects(gate, project, measurements)
  await pinRunners(gate)
  // With no work to follow, a failure that is overlooked as flaky would be a pass that nobody confirmed.
  if (!gateOnly) for (const measurement of measurements) await rehearse(gate, measurement)
  warnings.push(
    ...(await warningsFor(gate, project, measurements)),
    ...idlePatterns(gate, project, measurements),
  )

  if (gateOnly && requiredCriteria(gate.contract).length === 0)
    throw new LongLoopError('refused', 'There is nothing to verify: give a check or a required criterion.')
  if (!gateOnly && !(await showsObjective(gate))) {
    gate.contract = withObjective(gate.contract, pins.objectiveAssurance)
    warnings.push(OBJECTIVE_WARNING)
  } else if (!gateOnly && gate.contract.assurance === 'self') {
    gate.contract = withObjective(gate.contract, 'self')
  }
  const verdict = await verify(gate, { ...NO_CLAIM, tree: pins.start, checksOnly: !gateOnly })
  return conclude(gate, { verdict, warnings, failing: failingOf(gate, measurements) })
}
