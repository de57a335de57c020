import { randomUUID } from 'node:crypto'
import { relative, resolve, sep } from 'node:path'
import { requiredCriteria } from 'longloop/run'
import type { Contract, ContractRequest, Digest, Preflight } from 'longloop/schema'
import { formatDuration, listOf, LongLoopError } from 'longloop/util'
import { type Check, contractChecks, hasCheck, idOf } from '../checks.ts'
import { hashSecrets } from '../gate/conditions.ts'
import { toolchainChecks } from '../gate/further-checks.ts'
import { type Equipment, type Gate, openGate } from '../gate/gate.ts'
import { verify } from '../gate/verify.ts'
import { printRunners } from '../judge/installed.ts'
import { isConfigPath, isTestPath } from '../judge/kinds.ts'
import { Layout } from '../paths.ts'
import { type Pins, putRecord } from '../pins.ts'
import { openProject, type Project } from '../project.ts'
import { detectToolchain } from '../toolchain/index.ts'
import type { GateContext, Terms, Verifier } from '../verifier.ts'
import { draftContract, withObjective } from './contract.ts'
import { failingOf, idlePatterns, isRed, refuseDefects, summarizeJudge, warningsOf } from './findings.ts'
import { type Measurement, pinChecks, rehearse } from './measure.ts'

const NO_CLAIM = { accepted: [], finishedTasks: [], evidence: [], evaluate: false }

const emptyJudge = (snapshot: Digest) => ({
  snapshot,
  files: [],
  parted: [],
  absent: [],
  scripts: [],
  programs: [],
})

async function pinStart({ tree }: Equipment) {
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
    scope,
    base: layout.base,
    start,
    secrets: await hashSecrets(workspace, quarantined),
    dependencies: digest,
    runners: { programs: [], prints: [] },
    judge: emptyJudge(start),
    toolchain: toolchain.map(({ command }) => command),
    baselines: {},
    hidden: {},
  }
  return { pins, project, toolchain }
}

/** The checks that hold a Run up, and so need a judge and a census. */
function pinnedChecks(gate: Gate): Check[] {
  const { contract } = gate
  return [
    ...contractChecks(contract),
    ...(contract.gates.toolchain === 'enforce' ? toolchainChecks(gate) : []),
  ]
}

async function pinRunners({ tree, pins, dependencies }: Gate): Promise<void> {
  pins.dependencies = dependencies.digest
  pins.runners = await printRunners(tree.place.workspace, dependencies.installed, pins.judge.programs)
}

function withTimeouts({ contract, pins, config }: Gate): Contract {
  const acceptance = contract.acceptance.map((criterion) => {
    if (!hasCheck(criterion) || criterion.timeout !== undefined) return criterion
    const scaled = (pins.baselines[idOf(criterion)]?.durationMs ?? 0) * config.timeoutFactor
    return { ...criterion, timeout: Math.max(config.minTimeout, Math.ceil(scaled / 1000) * 1000) }
  })
  return { ...contract, acceptance }
}

const durationOf = (gate: Gate) =>
  [...new Set(contractChecks(gate.contract).map(idOf))].reduce(
    (sum, id) => sum + (gate.pins.baselines[id]?.durationMs ?? 0),
    0,
  )

/** Only a check that is red now, and whose judge the worker does not write, can show that something was achieved. */
function showsObjective(gate: Gate, measurements: Measurement[]): boolean {
  const required = requiredCriteria(gate.contract).filter(hasCheck).map(idOf)
  return measurements.some(
    (measured) =>
      required.includes(idOf(measured.check)) && !measured.baseline.selfWritten && isRed(gate, measured),
  )
}

function notesOf(gate: Gate): string[] {
  const { contract, pins } = gate
  const ids = (criteria: Contract['acceptance']) => listOf(criteria.map(({ id }) => id))
  const proposed = contract.acceptance.filter(({ origin }) => origin === 'toolchain')
  const unchecked = contract.acceptance.filter((criterion) => !hasCheck(criterion))
  const secrets = Object.keys(pins.secrets).filter((path) => !contract.expose.includes(path))
  const scripts = pins.judge.files
    .map(({ path }) => path)
    .filter((path) => !isTestPath(path) && !isConfigPath(path))
  const decider = contract.assurance === 'independent' ? 'The evaluator' : 'A person'
  return [
    proposed.length > 0 && `Proposed from the toolchain: ${ids(proposed)}.`,
    unchecked.length > 0 && `${decider} decides what has no check: ${ids(unchecked)}.`,
    scripts.length > 0 &&
      `Pinned as part of the judge: ${listOf(scripts)}. Use \`thaw\` for one that the Run is meant to change.`,
    secrets.length > 0 && `Kept from checks: ${listOf(secrets)}.`,
    contractChecks(contract).length > 0 &&
      `The checks take ${formatDuration(durationOf(gate))}, ${contract.network ? 'with' : 'without'} the network.`,
  ].filter((note) => note !== false)
}

async function warningsFor(gate: Gate, project: Project, measurements: Measurement[]): Promise<string[]> {
  const each = await Promise.all(measurements.map((measurement) => warningsOf(gate, project, measurement)))
  return each.flat()
}

async function conclude(
  gate: Gate,
  rest: Omit<Preflight, 'pins' | 'judge' | 'quick' | 'notes'>,
): Promise<Terms> {
  const pins = await putRecord(gate.tree, gate.pins)
  const quick = durationOf(gate) <= gate.config.quick
  return {
    contract: withTimeouts(gate),
    preflight: { ...rest, pins, quick, judge: summarizeJudge(gate), notes: notesOf(gate) },
  }
}

export async function preflight(
  equipment: Equipment,
  request: ContractRequest,
  { gateOnly, ...settled }: Parameters<Verifier['preflight']>[1],
  context: GateContext,
): Promise<Terms> {
  context.onStep?.('Reading the workspace')
  const { pins, project, toolchain } = await pinStart(equipment)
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
  if (!gateOnly && !showsObjective(gate, measurements)) {
    gate.contract = withObjective(gate.contract, request.assurance ?? 'independent')
    warnings.push('No check can show that the objective was met, so it is a criterion of its own.')
  } else if (!gateOnly && gate.contract.assurance === 'self') {
    gate.contract = withObjective(gate.contract, 'self')
  }
  const verdict = await verify(gate, { ...NO_CLAIM, tree: pins.start, checksOnly: !gateOnly })
  return conclude(gate, { verdict, warnings, failing: failingOf(gate, measurements) })
}

/** `gate` has the amended contract, and pins that it may change. */
export async function repin(
  gate: Gate,
  { from, judgeFrom }: Parameters<Verifier['repin']>[0],
): Promise<Terms> {
  const { pins } = gate
  const former = pins.baselines
  if (judgeFrom) Object.assign(pins, { baselines: {}, judge: emptyJudge(judgeFrom) })
  const project = await openProject(gate.tree, pins.judge.snapshot, gate.layout)
  const measurements = await pinChecks(gate, project, pinnedChecks(gate))
  if (judgeFrom) await pinRunners(gate)

  const added = measurements.filter(({ check }) => !former[idOf(check)])
  for (const { check, baseline } of measurements) {
    // The accepted tree holds the worker's source, so nothing that would excuse a test is learned from it.
    const { flaky, rewrites, canary } = former[idOf(check)] ?? baseline
    Object.assign(baseline, { flaky, rewrites, canary: canary && { rehearsed: canary.rehearsed } })
  }
  const warnings = await refuseDefects(gate, project, added)
  for (const measurement of added) await rehearse(gate, measurement)
  warnings.push(...(await warningsFor(gate, project, added)))

  const { verdict, failing } = from.preflight
  const isChanged = (criterion: Contract['acceptance'][number]) =>
    !from.contract.acceptance.some(
      (old) =>
        old.id === criterion.id && (hasCheck(old) && idOf(old)) === (hasCheck(criterion) && idOf(criterion)),
    )
  const only = gate.contract.acceptance.filter(isChanged).map(({ id }) => id)
  const fresh = await verify(gate, { ...NO_CLAIM, tree: project.snapshot, only })
  const results = [...fresh.criteria, ...verdict.criteria]
  return conclude(gate, {
    verdict: {
      ...verdict,
      criteria: gate.contract.acceptance.flatMap(
        ({ id }) => results.find((result) => result.id === id) ?? [],
      ),
    },
    failing:
      added.length > 0
        ? [
            ...failing,
            ...failingOf(gate, added).filter(({ test }) => !failing.some((old) => old.test === test)),
          ]
        : failing,
    warnings: [...new Set([...from.preflight.warnings, ...warnings])],
  })
}
