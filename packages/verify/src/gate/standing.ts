import { requiredCriteria } from 'longloop/run'
import type { Contract, Criterion, CriterionResult, Finding, Status, Verdict } from 'longloop/schema'
import { hasCheck } from '../checks.ts'
import { describeEdits } from '../judge/diff.ts'
import type { JudgeEdit } from '../judge/edits.ts'
import type { Outcome } from './judge-check.ts'

export interface Entry {
  criterion: Criterion
  result: CriterionResult
  outcome?: Outcome
}

export interface Condition {
  finding: Finding
  outcome?: Outcome
}

/** Something that keeps a verdict from passing, and what a person could accept to settle it. */
interface Obstacle {
  status: Status
  settledBy?: 'judge' | 'criterion' | 'word'
}

export const isRequired = ({ criterion }: Entry) => criterion.weight === 'required'
export const isOpen = ({ criterion, result }: Entry) => !hasCheck(criterion) && result.status === 'unknown'
export const isDisputable = (outcome?: Outcome) => Boolean(outcome?.disputable || outcome?.isTainted)

function criterionObstacle(entry: Entry): Obstacle {
  const { status } = entry.result
  if (isDisputable(entry.outcome)) return { status, settledBy: 'judge' }
  return isOpen(entry) ? { status, settledBy: 'criterion' } : { status }
}

function conditionObstacle({ finding: { stage, status }, outcome }: Condition): Obstacle {
  if (stage === 'judge' || isDisputable(outcome)) return { status, settledBy: 'judge' }
  return stage === 'evaluator' && status === 'unknown' ? { status, settledBy: 'word' } : { status }
}

function compareJudges({ criterion: { id }, outcome }: Entry): string[] {
  if (!outcome?.disputable || !outcome.delivered || outcome.result.basis !== 'census') return []
  const { execution, comparison } = outcome.delivered
  if (execution.census.runners.length === 0) return [`Under it, ${id} reports no tests at all.`]
  const { missing, skipped, selfWritten } = comparison
  return [
    `Under it, the tests of ${id} are ${missing.length} gone, ${skipped.length} skipped and ${selfWritten.length} new.`,
  ]
}

/** What the stages have found so far, and what it adds up to. */
export class Standing {
  readonly entries: Entry[] = []
  readonly conditions: Condition[] = []
  /** A person accepted the objective itself, or everything: the word that `self` needs, and that stands in for an evaluator. */
  readonly isVouchedFor: boolean
  readonly #needsWord: boolean

  constructor(contract: Contract, accepted: string[]) {
    const required = requiredCriteria(contract)
    const vouched = required.filter(({ id }) => accepted.includes(id))
    this.isVouchedFor = vouched.some(
      ({ origin }) => origin === 'objective' || vouched.length === required.length,
    )
    this.#needsWord = !this.isVouchedFor && (contract.assurance === 'self' || required.length === 0)
  }

  add(findings: Finding[]): void {
    this.conditions.push(...findings.map((finding) => ({ finding })))
  }

  /** Changes to the part of the judge that lies outside the snapshot. */
  get tampering(): string[] {
    return this.conditions.flatMap(({ finding }) => (finding.stage === 'judge' ? finding.detail : []))
  }

  get #obstacles(): Obstacle[] {
    const obstacles: Obstacle[] = [
      ...this.entries.filter(isRequired).map(criterionObstacle),
      ...this.conditions.filter(({ finding }) => finding.enforced).map(conditionObstacle),
      { status: this.#needsWord ? 'unknown' : 'pass', settledBy: 'word' },
    ]
    return obstacles.filter(({ status }) => status !== 'pass')
  }

  get status(): Status {
    const obstacles = this.#obstacles
    if (obstacles.length === 0) return 'pass'
    return obstacles.some(({ status }) => status === 'fail') ? 'fail' : 'unknown'
  }

  /** Nothing stands in the way that a person could not settle. */
  get isInReach(): boolean {
    return this.#obstacles.every(({ settledBy }) => settledBy)
  }

  async review(edits: JudgeEdit[], diff: () => Promise<string>): Promise<Verdict['review']> {
    const needs = new Set(this.#obstacles.map(({ settledBy }) => settledBy))
    const required = this.entries.filter((entry) => isRequired(entry) && entry.result.basis !== 'person')
    const objective = required.find(({ criterion }) => criterion.origin === 'objective')
    const givesWord = (entry: Entry) => needs.has('word') && (!objective || entry === objective)
    const criteria = required
      .filter((entry) => isOpen(entry) || givesWord(entry))
      .map(({ result }) => result.id)
    if (!needs.has('judge')) return criteria.length > 0 ? { criteria } : undefined
    const summary = [
      ...(edits.length > 0
        ? [`The checks pass only under the worker's judge: it ${describeEdits(edits)}.`]
        : []),
      ...this.tampering,
      ...required.flatMap(compareJudges),
    ]
    return { criteria, judge: { summary: summary.join(' '), diff: await diff() } }
  }
}
