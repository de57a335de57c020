import type { Digest } from 'longloop/schema'
import { type Census, failingTests, keyOf } from '../census/index.ts'
import { type Check, idOf } from '../checks.ts'
import { judgePaths } from '../judge/derive.ts'
import { describeEdits } from '../judge/diff.ts'
import { type JudgeEdit, thawTest, toUndo } from '../judge/edits.ts'
import { cleanPath, isUnder } from '../paths.ts'
import { type Baseline, getRecord } from '../pins.ts'
import type { Edit } from '../tree/index.ts'
import { assess, type Assessment, NO_CENSUS } from './assess.ts'
import { execute, type Execution, runToEnd, type Trial } from './execute.ts'
import type { Gate } from './gate.ts'

/** The tree that the worker hands in. */
export interface Delivery {
  snapshot: Digest
  edits: JudgeEdit[]
}

export interface Outcome extends Assessment {
  check: Check
  /** The snapshot that `execution` ran on. */
  snapshot: Digest
  /** The run on the tree as delivered, where that was another one. */
  delivered?: Assessment & { snapshot: Digest }
  /** Only the worker's judge passes it, so a person's acceptance of that judge would make it pass. */
  disputable?: boolean
  /** It passed on a runner that is not the pinned one. */
  isTainted?: boolean
}

/** `snapshot` with a check's hidden files in place, and without anything that the worker put among them. */
export async function withHidden({ tree, pins }: Gate, check: Check, snapshot: Digest): Promise<Digest> {
  if (!check.hidden) return snapshot
  const places = Object.keys(check.hidden).map(cleanPath)
  const planted = (await tree.changes(pins.start, snapshot)).filter(
    ({ path, kind }) =>
      kind === 'added' && places.some((place) => isUnder(path, place) || isUnder(place, path)),
  )
  const cleared = await tree.compose(
    snapshot,
    planted.map(({ path }) => [path, null]),
  )
  return tree.compose(
    cleared,
    (pins.hidden[idOf(check)] ?? []).map((file) => [file.path, file]),
  )
}

export function assessIn(
  gate: Gate,
  check: Check,
  execution: Execution,
  start: { census: Census; flaky?: string[] },
) {
  const isThawed = thawTest(gate.contract.thaw)
  const thawed = (file: string) => file !== '' && isThawed(file)
  const allow = { excuse: gate.contract.excuse, thawed, flaky: start.flaky }
  return assess(check, execution, { census: start.census, allow, outputTail: gate.config.outputTail })
}

/** Reruns a check on the tree that its judge was pinned from, and returns the keys of the tests that flake there. */
export async function findFlaky(gate: Gate, check: Check, first: Pick<Execution, 'census' | 'durationMs'>) {
  const { flakyReruns, rerunUnder } = gate.config
  const snapshot = await withHidden(gate, check, gate.pins.start)
  const runs = [first.census]
  for (let attempt = 1; attempt <= flakyReruns && first.durationMs < rerunUnder; attempt++)
    runs.push((await execute(gate, check, { snapshot, attempt, keepGoing: true })).census)
  return failingTests(runs).flatMap(({ key, flaky }) => (flaky ? key : []))
}

/** A test that passed its one run at preflight may still be flaky. The starting tree can tell, if nothing else moved. */
async function allowingFlakes(gate: Gate, check: Check, execution: Execution, baseline: Baseline) {
  const { census } = await getRecord<Execution>(gate.tree, baseline.execution)
  const assessment = assessIn(gate, check, execution, { census, flaky: baseline.flaky })
  const { failed } = assessment.comparison
  const { pins, dependencies } = gate
  if (failed.length === 0 || pins.judge.snapshot !== pins.start || dependencies.digest !== pins.dependencies)
    return assessment
  const passedThen = new Set(census.tests.filter((test) => test.failed === 0).map(keyOf))
  if (!failed.every((test) => passedThen.has(keyOf(test)))) return assessment
  const flaky = await findFlaky(gate, check, { census, durationMs: baseline.durationMs })
  return assessIn(gate, check, execution, { census, flaky: [...baseline.flaky, ...flaky] })
}

/** Runs a check and assesses it. Tests that are allowed to fail do not keep its later steps from counting. */
async function runWhole(
  gate: Gate,
  check: Check,
  trial: Trial,
  assessOne: (execution: Execution) => Promise<Assessment> | Assessment,
): Promise<Assessment> {
  const first = await assessOne(await execute(gate, check, trial))
  return first.comparison.excusesExit ? assessOne(await runToEnd(gate, check, trial, first.execution)) : first
}

async function runOn(gate: Gate, check: Check, baseline: Baseline, { snapshot: base, edits }: Delivery) {
  const gone = edits.filter(({ kind }) => kind === 'deleted').map(({ path }) => path)
  const isThawed = thawTest(gate.contract.thaw)
  const exempt = new Set([...gone, ...baseline.rewrites])
  const hidden = (gate.pins.hidden[idOf(check)] ?? []).map(({ path }) => path)
  const protect = [...judgePaths(gate.pins.judge), ...hidden].filter(
    (path) => !exempt.has(path) && !isThawed(path),
  )
  const snapshot = await withHidden(gate, check, base)
  const assessment = await runWhole(gate, check, { snapshot, protect }, (each) =>
    allowingFlakes(gate, check, each, baseline),
  )
  const { execution } = assessment
  if (baseline.selfWritten)
    assessment.comparison.selfWritten = execution.census.tests.filter(({ error }) => !error)
  // What the worker has yet to write is work left to do, and no fault of the machine.
  if (execution.unrunnable && baseline.unwritten.length > 0)
    assessment.result = { ...assessment.result, status: 'fail', basis: 'exit-code', unrunnable: undefined }
  return { ...assessment, snapshot }
}

async function undo({ tree }: Gate, snapshot: Digest, edits: JudgeEdit[]): Promise<Digest> {
  const entries = edits.map(({ path, undo: edit }): [string, Edit] => [path, edit])
  const [removals, writes] = [true, false].map((isRemoval) =>
    entries.filter(([, edit]) => isRemoval === !edit),
  )
  return tree.compose(await tree.compose(snapshot, removals ?? []), writes ?? [])
}

/** Runs the pinned judge against the new source and, if the worker touched the judge, the tree as delivered too. */
export async function judgeCheck(gate: Gate, check: Check, delivery: Delivery): Promise<Outcome> {
  const baseline = gate.pins.baselines[idOf(check)]
  if (!baseline) {
    const { snapshot } = delivery
    const assessment = await runWhole(gate, check, { snapshot }, (each) =>
      assessIn(gate, check, each, { census: skipsOf(each.census) }),
    )
    return { ...assessment, check, snapshot }
  }
  const undone = toUndo(delivery.edits, baseline)
  const pinned = await runOn(gate, check, baseline, {
    snapshot: await undo(gate, delivery.snapshot, undone),
    edits: delivery.edits.filter((edit) => !undone.includes(edit)),
  })
  if (undone.length === 0 || pinned.result.unrunnable) return { ...pinned, check }

  const delivered = await runOn(gate, check, baseline, delivery)
  // Preflight saw no tests in a file that could not load. The pinned run has seen them all.
  if (pinned.result.status === 'pass' && delivered.result.status === 'pass') {
    const flaky = [...baseline.flaky, ...delivered.comparison.flaky.map(keyOf)]
    Object.assign(
      delivered,
      assessIn(gate, check, delivered.execution, { census: pinned.execution.census, flaky }),
    )
  }
  const outcome = { ...pinned, check, delivered }
  const [pinnedPasses, deliveredPasses] = [pinned, delivered].map(({ result }) => result.status === 'pass')
  if (pinnedPasses && deliveredPasses) return { ...outcome, result: delivered.result }

  const own = { census: delivered.execution.census, flaky: baseline.flaky }
  const onItsOwn = assessIn(gate, check, delivered.execution, own).result
  const disputable = onItsOwn.status === 'pass'
  const { result } = pinnedPasses ? delivered : pinned
  const failsAnotherWay = !disputable && onItsOwn.detail !== result.detail
  const detail = pinnedPasses
    ? `The pinned judge passes, but the tree as delivered does not. ${result.detail}`
    : `The worker's changes to the judge (${describeEdits(undone)}) were set aside, and the pinned judge fails. ` +
      `${result.detail}${failsAnotherWay ? ` The tree as delivered fails too. ${onItsOwn.detail}` : ''}`
  return { ...outcome, disputable, result: { ...result, status: 'fail', unrunnable: undefined, detail } }
}

/** With no census from the start, nothing says that a skipped test ever ran. */
const skipsOf = ({ tests }: Census): Census => ({
  ...NO_CENSUS,
  tests: tests.filter(({ skipped }) => skipped > 0),
})
