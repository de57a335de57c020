import { matchedNothing, type RunnerName } from '../census/index.ts'
import { type Check, idOf } from '../checks.ts'
import { findFlaky } from '../gate/baseline.ts'
import { rehearseCanary } from '../gate/canary.ts'
import { execute, type Execution, runToEnd } from '../gate/execute.ts'
import type { Gate } from '../gate/gate.ts'
import { pinHidden, withHidden } from '../gate/hidden.ts'
import { deriveJudge } from '../judge/derive.ts'
import { printRunners } from '../judge/installed.ts'
import { isConfigPath, isTestPath } from '../judge/kinds.ts'
import { Reach } from '../judge/reach.ts'
import { isUnder } from '../paths.ts'
import { type Baseline, getRecord, putRecord } from '../pins.ts'
import type { Project } from '../project.ts'

const COMPILING: RunnerName[] = ['go test', 'cargo test', 'maven']

/** A check's first run, on the tree that its judge is pinned from. */
export interface Measurement {
  check: Check
  execution: Execution
  baseline: Baseline
}

export const hasTests = ({ files }: Project) =>
  [...files.keys()].some(
    (path) =>
      isTestPath(path) &&
      /\.([cm]?[jt]sx?|py|go|rs|java|kt)$/.test(path) &&
      !/(__init__|conftest)\.py$/.test(path),
  )

async function reachOf(project: Project, { check }: Check): Promise<Reach> {
  const reach = new Reach(project)
  await reach.follow(check)
  return reach
}

async function builtBy({ files, read }: Project, { targets }: Reach): Promise<string[]> {
  const isFolder = (path: string) => [...files.keys()].some((file) => isUnder(file, path))
  const built: string[] = []
  for (const path of targets)
    if (files.has(path) ? (await read(path))?.includes('\0') : !isFolder(path)) built.push(path)
  return built
}

async function measure(gate: Gate, project: Project, check: Check, reach: Reach): Promise<Measurement> {
  const { pins, tree, dependencies } = gate
  if (check.hidden) pins.hidden[idOf(check)] ??= await pinHidden(tree, check)
  const snapshot = await withHidden(gate, check, project.snapshot)
  const watch = [...project.files.keys()].filter(
    (path) =>
      isTestPath(path) ||
      isConfigPath(path) ||
      reach.files.has(path) ||
      /(\.rs|\.toml|package\.json|go\.mod)$/.test(path),
  )
  // What an earlier step of the check builds is not left to the worker.
  watch.push(...reach.unwritten)
  const first = await execute(gate, check, { snapshot, watch })
  // A red runner hides the tests of the next one. A later step may also be one that cannot run before the work is done.
  const whole = await runToEnd(gate, check, { snapshot, watch }, first)
  const execution = whole.exitCode === null ? first : whole
  const { census, durationMs, rewrote } = execution
  const isSupplied = (path: string) =>
    rewrote.includes(path) ||
    pins.hidden[idOf(check)]?.some((file) => file.path === path) ||
    dependencies.generated.some((folder) => `${path}/`.startsWith(`${folder}/`))
  const isGreen = first.exitCode === (check.expect?.exit ?? 0) && !matchedNothing(census)
  const unwritten = isGreen ? [] : [...reach.unwritten].filter((path) => !isSupplied(path))
  const hasRun = census.tests.some(({ error }) => !error)
  const baseline: Baseline = {
    execution: await putRecord(tree, execution),
    durationMs,
    warmMs: durationMs,
    flaky: [],
    rewrites: rewrote,
    unwritten,
    builds: await builtBy(project, reach),
    judgedBy: reach.judgedBy,
    selfWritten:
      !hasRun && !check.hidden && (unwritten.length > 0 || (matchedNothing(census) && !hasTests(project))),
  }
  return { check, execution, baseline }
}

/** Runs each check that has no baseline yet, and pins the judge of them all. Returns the new measurements. */
export async function pinChecks(gate: Gate, project: Project, checks: Check[]): Promise<Measurement[]> {
  const { pins } = gate
  const reaches: Reach[] = []
  const measurements: Measurement[] = []
  for (const check of checks) {
    const reach = await reachOf(project, check)
    reaches.push(reach)
    if (pins.baselines[idOf(check)]) continue
    const measurement = await measure(gate, project, check, reach)
    pins.baselines[idOf(check)] = measurement.baseline
    measurements.push(measurement)
  }
  const reported = new Set([
    ...pins.judge.files.map(({ path }) => path),
    ...measurements.flatMap(({ execution }) => execution.census.tests.map(({ file }) => file)),
  ])
  pins.judge = await deriveJudge(
    project,
    reaches,
    [...reported].filter((path) => project.files.has(path)),
  )
  return measurements
}

/** The measurements on record, of those of `checks` that have one. */
export async function measurementsOf({ tree, pins }: Gate, checks: Check[]): Promise<Measurement[]> {
  const measurements: Measurement[] = []
  for (const [id, check] of new Map(checks.map((each) => [idOf(each), each]))) {
    const baseline = pins.baselines[id]
    if (baseline)
      measurements.push({ check, baseline, execution: await getRecord<Execution>(tree, baseline.execution) })
  }
  return measurements
}

/** The part of a baseline that takes further runs: which tests flake, what a warm run takes, and whether a canary works. */
export async function rehearse(gate: Gate, { check, execution, baseline }: Measurement): Promise<void> {
  const { census, timedOut, durationMs } = execution
  if (timedOut) return
  const { start, judge } = gate.pins
  if (judge.snapshot === start && census.tests.some(({ failed, error }) => failed > 0 && !error))
    baseline.flaky = await findFlaky(gate, check, execution)
  const snapshot = await withHidden(gate, check, judge.snapshot)
  const { quick, rerunUnder } = gate.config
  if (
    durationMs > quick &&
    durationMs < rerunUnder &&
    census.runners.some((name) => COMPILING.includes(name))
  )
    baseline.warmMs = Math.min(durationMs, (await execute(gate, check, { snapshot, attempt: 1 })).durationMs)
  baseline.canary = await rehearseCanary(gate, { check, snapshot, census })
}

export async function pinRunners({ tree, pins, dependencies }: Gate): Promise<void> {
  pins.dependencies = dependencies.digest
  pins.runners = await printRunners(tree.place.workspace, dependencies.installed, pins.judge.programs)
}
