import type { Digest } from 'longloop/schema'
import { type Census, keyOf } from '../census/index.ts'
import { type Check, idOf } from '../checks.ts'
import { judgePaths } from '../judge/derive.ts'
import { describeEdits } from '../judge/diff.ts'
import { type JudgeEdit, thawTest, toUndo } from '../judge/edits.ts'
import { isUnder } from '../paths.ts'
import type { Baseline } from '../pins.ts'
import { assess, type Assessment } from './assess.ts'
import { holdToBaseline } from './baseline.ts'
import { execute, type Execution, runToEnd, type Trial } from './execute.ts'
import type { Gate } from './gate.ts'
import { withHidden } from './hidden.ts'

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

/** A check builds for itself what the worker left built, which make would take to be up to date. */
async function unbuilt(
  { tree, pins, contract }: Gate,
  { builds }: Baseline,
  snapshot: Digest,
): Promise<Digest> {
  if (builds.length === 0) return snapshot
  const isThawed = thawTest(contract.thaw)
  const left = (await tree.changes(pins.judge.snapshot, snapshot)).filter(
    ({ path, kind }) =>
      kind !== 'deleted' && !isThawed(path) && builds.some((target) => isUnder(path, target)),
  )
  return tree.compose(
    snapshot,
    left.map(({ path }) => [path, null]),
  )
}

async function runOn(gate: Gate, check: Check, baseline: Baseline, { snapshot: base, edits }: Delivery) {
  const gone = edits.filter(({ kind }) => kind === 'deleted').map(({ path }) => path)
  const isThawed = thawTest(gate.contract.thaw)
  const exempt = new Set([...gone, ...baseline.rewrites])
  const hidden = (gate.pins.hidden[idOf(check)] ?? []).map(({ path }) => path)
  const protect = [...judgePaths(gate.pins.judge), ...hidden].filter(
    (path) => !exempt.has(path) && !isThawed(path),
  )
  const snapshot = await withHidden(gate, check, await unbuilt(gate, baseline, base))
  const assessment = await runWhole(gate, check, { snapshot, protect }, (each) =>
    holdToBaseline(gate, check, each, baseline),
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
  const { removals = [], writes = [] } = Object.groupBy(
    edits.map((edit) => [edit.path, edit.undo] as const),
    ([, edit]) => (edit ? 'writes' : 'removals'),
  )
  return tree.compose(await tree.compose(snapshot, removals), writes)
}

/** Runs the pinned judge against the new source and, if the worker touched the judge, the tree as delivered too. */
export async function judgeCheck(gate: Gate, check: Check, delivery: Delivery): Promise<Outcome> {
  const baseline = gate.pins.baselines[idOf(check)]
  if (!baseline) {
    const { snapshot } = delivery
    const assessment = await runWhole(gate, check, { snapshot }, (each) =>
      assess(gate, check, each, { census: skipsOf(each.census) }),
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
      assess(gate, check, delivered.execution, { census: pinned.execution.census, flaky }),
    )
  }
  const outcome = { ...pinned, check, delivered }
  const [pinnedPasses, deliveredPasses] = [pinned, delivered].map(({ result }) => result.status === 'pass')
  if (pinnedPasses && deliveredPasses) return { ...outcome, result: delivered.result }

  const own = { census: delivered.execution.census, flaky: baseline.flaky }
  const onItsOwn = assess(gate, check, delivered.execution, own).result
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
  runners: [],
  gaps: [],
  tests: tests.filter(({ skipped }) => skipped > 0),
})
