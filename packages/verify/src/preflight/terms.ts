import { requiredCriteria } from 'longloop/run'
import type { Contract, Digest, Preflight } from 'longloop/schema'
import { formatDuration, listOf } from 'longloop/util'
import { contractChecks, hasCheck, idOf } from '../checks.ts'
import type { Execution } from '../gate/execute.ts'
import type { Gate } from '../gate/gate.ts'
import { printRunners } from '../judge/installed.ts'
import { isConfigPath, isTestPath } from '../judge/kinds.ts'
import { getRecord, putRecord } from '../pins.ts'
import type { Project } from '../project.ts'
import type { Terms } from '../verifier.ts'
import { isRed, summarizeJudge, warningsOf } from './findings.ts'
import type { Measurement } from './measure.ts'

export const NO_CLAIM = { accepted: [], finishedTasks: [], evidence: [], evaluate: false }

export const emptyJudge = (snapshot: Digest) => ({
  snapshot,
  files: [],
  parted: [],
  absent: [],
  scripts: [],
  programs: [],
})

export async function pinRunners({ tree, pins, dependencies }: Gate): Promise<void> {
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
    (sum, id) => sum + (gate.pins.baselines[id]?.warmMs ?? 0),
    0,
  )

export const OBJECTIVE_WARNING =
  'No check can show that the objective was met, so it is a criterion of its own.'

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
    contractChecks(contract).length > 0 && `The checks take ${formatDuration(durationOf(gate))}.`,
  ].filter((note) => note !== false)
}

export async function warningsFor(
  gate: Gate,
  project: Project,
  measurements: Measurement[],
): Promise<string[]> {
  const each = await Promise.all(measurements.map((measurement) => warningsOf(gate, project, measurement)))
  return each.flat()
}

export async function conclude(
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
