import type { Criterion, Isolation, Verdict } from 'longloop/schema'
import { hasCheck } from '../checks.ts'
import { diffJudge } from '../judge/diff.ts'
import { judgeEdits } from '../judge/edits.ts'
import type { GateRequest } from '../verifier.ts'
import { runCanary } from './canary.ts'
import { countRun } from './counts.ts'
import { evaluate } from './evaluator.ts'
import { failure } from './finding.ts'
import { frozenFindings } from './frozen.ts'
import { addedConditions, deliverableConditions, pinnedChecks } from './further-checks.ts'
import type { Gate } from './gate.ts'
import { type Delivery, judgeCheck, type Outcome } from './judge-check.ts'
import { risksOf } from './risks.ts'
import { runnerFindings, setAsideEnvironments, withoutNewBuilds, type Work } from './runner-changes.ts'
import { type Entry, isDisputable, isOpen, isRequired, Standing } from './standing.ts'
import { stubFindings } from './stubs.ts'

type Claim = Omit<GateRequest, 'contract' | 'preflight' | 'previous'> & {
  previous?: Verdict
  /** At preflight, where there is no work yet for the later stages to judge. */
  checksOnly?: boolean
}

async function decide(
  gate: Gate,
  criterion: Criterion,
  delivery: Delivery,
  tampering: string[],
): Promise<Entry> {
  const { id } = criterion
  if (!hasCheck(criterion)) {
    const detail = `It has no check: ${gate.contract.assurance === 'independent' ? 'the evaluator' : 'a person'} decides it.`
    return { criterion, result: { id, status: 'unknown', basis: 'none', detail } }
  }
  const outcome = await judgeCheck(gate, criterion, delivery)
  const result = { id, ...outcome.result }
  if (tampering.length === 0 || result.status !== 'pass') return { criterion, outcome, result }
  const detail = `The check passed, but that does not count. ${tampering.join(' ')}`
  return {
    criterion,
    outcome: { ...outcome, isTainted: true },
    result: { ...result, status: 'fail', detail },
  }
}

const accept = (criterion: Criterion): Entry => ({
  criterion,
  result: { id: criterion.id, status: 'pass', basis: 'person', detail: 'A person accepted it.' },
})

/** Returns the criteria that had no canary to go by. */
async function flyCanaries(gate: Gate, standing: Standing): Promise<string[]> {
  const without: string[] = []
  for (const entry of standing.entries.filter(isRequired)) {
    const { outcome, result } = entry
    if (!outcome || result.basis !== 'census') continue
    const { status, detail } = await runCanary(gate, outcome)
    if (status === 'unknown') without.push(result.id)
    else standing.add([{ ...failure('canary', result.id, detail), status }])
    if (status === 'fail' && result.status === 'pass') entry.result = { ...result, status, detail }
  }
  return without
}

/** The room borrows the live dependencies, which a job of the worker's could have changed while the checks ran. */
async function recheckRunner(gate: Gate, standing: Standing, work: Work, setAside: string[]): Promise<void> {
  const dependencies = await gate.tree.dependencies(gate.pins.scope)
  if (dependencies.digest === gate.dependencies.digest || standing.tampering.length > 0) return
  const untracked = await gate.tree.changes(gate.pins.dependencies, dependencies.digest)
  standing.add(await runnerFindings({ ...gate, dependencies }, { ...work, untracked }, setAside))
  if (standing.tampering.length > 0) await gate.results.forget()
}

async function consultEvaluator(gate: Gate, claim: Claim, standing: Standing): Promise<void> {
  const open = standing.entries.filter(isOpen)
  if (standing.isVouchedFor && !open.some(isRequired)) return
  const { results, findings } = await evaluate(gate, claim, {
    // It judges the work as it would stand once a person had accepted its judge.
    results: standing.entries.map(({ result, outcome }) =>
      isDisputable(outcome) ? { ...result, status: 'pass' } : result,
    ),
    open: open.map(({ result }) => result.id),
  })
  for (const entry of open) entry.result = results.find(({ id }) => id === entry.result.id) ?? entry.result
  if (!standing.isVouchedFor) standing.add(findings)
}

/** The weakest room that any of the checks ran in. */
async function isolationOf({ room, context, contract }: Gate, outcomes: Outcome[]): Promise<Isolation> {
  const [used] = outcomes
    .map(({ execution }) => execution.isolation)
    .sort((a, b) => b.gaps.length - a.gaps.length)
  const isolation = used ?? (await room.isolation({ sandbox: context.sandbox, network: contract.network }))
  return isolation ?? { kind: 'portable', gaps: [] }
}

/** One pass over one snapshot. The checks always run, since progress is measured by them; what follows only while it matters. */
export async function verify(opened: Gate, claim: Claim): Promise<Verdict> {
  const { tree, pins, contract, layout, dependencies } = opened
  const { tree: snapshot, only, accepted } = claim
  const changes = await tree.changes(pins.start, snapshot)
  const untracked = await tree.changes(pins.dependencies, dependencies.digest)
  const gate = withoutNewBuilds(opened, untracked)
  const edits = await judgeEdits(tree, pins.judge, { snapshot, layout, thaw: contract.thaw })
  const delivery = { snapshot, edits }
  const work = { snapshot, changes, untracked }
  const criteria = contract.acceptance.filter(({ id }) => !only || only.includes(id))
  const standing = new Standing(contract, accepted)
  const isIndependent = contract.assurance === 'independent'
  const lacksEvaluator = isIndependent && !claim.evaluate && !standing.isVouchedFor
  const isWhole = !only && !claim.checksOnly
  const goesOn = () => isWhole && standing.isInReach

  const stubs = await stubFindings(gate, snapshot, changes)
  standing.add([...(await frozenFindings(gate, changes, untracked)), ...stubs.findings])
  const checks = only ? criteria.filter(hasCheck) : pinnedChecks(gate)
  const { setAside, trusted } = await setAsideEnvironments(gate, checks, delivery, untracked)
  standing.add(await runnerFindings(gate, work, setAside))
  for (const criterion of criteria) {
    const isAccepted = accepted.includes(criterion.id)
    standing.entries.push(
      isAccepted ? accept(criterion) : await decide(gate, criterion, delivery, standing.tampering),
    )
  }
  if (!only) standing.conditions.push(...(await deliverableConditions(gate, delivery)))
  if (goesOn()) standing.conditions.push(...(await addedConditions(gate, delivery, claim.finishedTasks)))
  const withoutCanary = goesOn() ? await flyCanaries(trusted, standing) : []
  if (goesOn()) await recheckRunner(gate, standing, work, setAside)
  if (goesOn() && isIndependent && claim.evaluate) await consultEvaluator(gate, claim, standing)

  const results = standing.entries.map(({ result }) => result)
  const outcomes = standing.entries.flatMap(({ outcome }) => outcome ?? [])
  const { tests, memo, vanished } = await countRun(tree, outcomes, claim.previous?.memo)
  const isolation = await isolationOf(gate, outcomes)
  const isFinal = isWhole && !lacksEvaluator
  const diff = () => diffJudge(tree, [pins.judge.snapshot, snapshot], edits)
  const facts = { results, outcomes, edits, changes, untracked, isolation, withoutCanary, todos: stubs.todos }
  return {
    tree: snapshot,
    status: standing.status === 'pass' && !isFinal ? 'unknown' : standing.status,
    scope: only ? 'partial' : lacksEvaluator ? 'checks' : 'full',
    criteria: results,
    findings: standing.conditions.map(({ finding }) => finding),
    review: isFinal && standing.isInReach ? await standing.review(edits, diff) : undefined,
    tests,
    isolation,
    risks: risksOf({ ...facts, dependencies, vanished: only ? [] : vanished }),
    memo,
  }
}

export const NO_CLAIM = { accepted: [], finishedTasks: [], evidence: [], evaluate: false }
