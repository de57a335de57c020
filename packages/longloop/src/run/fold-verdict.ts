import type { CriterionResult, EventOf, Finding, Verdict } from '../schema/index.ts'
import { plural } from '../util/text.ts'
import { passingCriteria, requiredCriteria } from './queries.ts'
import type { Run } from './run.ts'

export const scoreOf = (verdict: Verdict) => ({
  criteria: passingCriteria(verdict),
  tests: verdict.tests.passed,
})

/** The criteria and deliverables that pass. */
export const passedSubjects = ({ criteria, findings }: Verdict): string[] => [
  ...criteria.filter(({ status }) => status === 'pass').map(({ id }) => id),
  ...findings
    .filter(({ stage, status }) => stage === 'deliverable' && status === 'pass')
    .map(({ subject }) => `the deliverable ${subject}`),
]

/** Records what passes for the first time, and what has stopped passing. Returns whether anything was gained. */
function compare(run: Run, verdict: Verdict): boolean {
  const { signals, history } = run
  const round = run.rounds.length
  const before = signals.gains.length
  for (const subject of passedSubjects(verdict)) {
    if (!history.passed[subject]) signals.gains.push(subject)
    history.passed[subject] = { failures: 0, round }
  }
  if (verdict.tests.firstPassed > 0) signals.gains.push(plural(verdict.tests.firstPassed, 'test'))
  for (const { id, status } of verdict.criteria) {
    const record = history.passed[id]
    if (status !== 'fail' || !record || (record.failures > 0 && record.round === round)) continue
    history.passed[id] = { failures: record.failures + 1, round }
    if (record.failures > 0) signals.regressed.push(id)
  }
  const { total, passed } = run.verdict.tests
  signals.testsChanged ||= verdict.tests.total !== total || verdict.tests.passed !== passed
  return signals.gains.length > before
}

function markBest(run: Run, verdict: Verdict): void {
  const score = scoreOf(verdict)
  const round = run.rounds.at(-1)
  if (round?.tree === verdict.tree) round.passing = score
  const lead = score.criteria - run.best.criteria || score.tests - run.best.tests
  if (lead > 0 || verdict.status === 'pass')
    run.best = { round: run.rounds.length, tree: verdict.tree, ...score }
}

const NOT_RUN = 'It has not run on this state. When it last ran: '

/** A partial verdict, with what is known of the criteria that it left out. */
function completed({ contract, verdict: former, verdictSuperseded }: Run, partial: Verdict): Verdict {
  const stillHolds = former.tree === partial.tree && !verdictSuperseded
  const carried = former.criteria.map((result): CriterionResult =>
    stillHolds || result.detail.startsWith(NOT_RUN)
      ? result
      : { id: result.id, status: 'unknown', basis: 'none', detail: NOT_RUN + result.detail },
  )
  const results = [...partial.criteria, ...carried]
  const criteria = contract.acceptance.flatMap(({ id }) => results.find((result) => result.id === id) ?? [])
  const { findings, tests, risks } = stillHolds ? former : partial
  return { ...partial, criteria, findings, tests, risks }
}

export function refuseClaim(run: Run): void {
  run.pending.claim = undefined
  run.streaks.refusedClaims++
  run.history.refusedClaims++
}

export function applyVerdict(run: Run, { trigger, verdict }: EventOf<'verified'>): void {
  const { pending, streaks, history } = run
  const gained = compare(run, verdict)
  if (gained) streaks.refusedClaims = 0
  const required = new Set(requiredCriteria(run.contract).map(({ id }) => id))
  const unrunnable = verdict.criteria.some((result) => result.unrunnable && required.has(result.id))
  streaks.unrunnable = unrunnable ? streaks.unrunnable + 1 : 0
  history.verifiedRound = run.rounds.length
  run.verdict = verdict.scope === 'partial' ? completed(run, verdict) : verdict
  run.verdictSuperseded = false
  if (verdict.scope === 'partial') return

  markBest(run, verdict)
  pending.verified = trigger
  pending.verify = undefined
  if (trigger !== 'claim') return
  if (verdict.tree !== history.refusedTree) streaks.challenges = 0
  if (verdict.status === 'pass' || (verdict.review && !verdict.review.judge)) {
    pending.claim = undefined
    return
  }
  refuseClaim(run)
  if (gained) streaks.refusedClaims = 0
  history.refusedTree = verdict.tree
}

/** Gaps go back as work: the verdict stands as a record, but the gate has to run again after a round. */
export function applyGaps(run: Run, gaps: Finding[]): void {
  run.history.audits++
  if (gaps.length === 0) return
  run.verdict = { ...run.verdict, findings: [...run.verdict.findings, ...gaps] }
  run.verdictSuperseded = true
  run.pending.verified = 'round'
}
