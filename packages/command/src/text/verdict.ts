import { expectationsOf, formatCommand, formatScore } from 'longloop/run'
import type { Contract, Criterion, CriterionResult, Isolation, Verdict } from 'longloop/schema'
import { clip, clipStart, listOf, oneLine } from 'longloop/util'
import { paragraphs, section } from './columns.ts'

const UNDER_STATUS = ' '.repeat('unknown  '.length)
const indented = (text: string) => text.replaceAll(/^/gm, UNDER_STATUS)

export const headline = (text: string, max = 100) => clip(oneLine(text), max)

export const isolationLines = ({ kind, gaps }: Isolation) => [
  `Isolation: ${kind}`,
  ...gaps.map((gap) => `  ${gap}`),
]

function checkLine(criterion: Criterion): string[] {
  const { check, hidden } = criterion
  if (check === undefined) return []
  const conditions = [...expectationsOf(criterion), ...(hidden ? ['with hidden files'] : [])]
  return [`$ ${formatCommand(check)}${conditions.length > 0 ? `  (${conditions.join(', ')})` : ''}`]
}

function outputLines({ status, output }: CriterionResult): string[] {
  if (status === 'pass' || !output) return []
  const streams = [output.stdout, output.stderr].map((text) => text.trimEnd()).filter(Boolean)
  return streams.map((text) => clipStart(text, 1500).replaceAll(/^/gm, '> '))
}

function failingLine({ tests, detail }: CriterionResult): string[] {
  const unnamed = tests?.failing.filter((test) => !detail.includes(test)) ?? []
  return unnamed.length > 0 ? [`Failing: ${listOf(unnamed, 10)}`] : []
}

/** Each criterion with its result, then whatever else the gate objected to. */
export function resultLines(contract: Contract, verdict: Verdict, { withOutput = false } = {}): string[] {
  const row = (status: string, text: string) => status.padEnd(UNDER_STATUS.length) + text
  const criteria = contract.acceptance.flatMap((criterion) => {
    const { id, statement, weight } = criterion
    const result = verdict.criteria.find((known) => known.id === id)
    const facts = result
      ? [result.detail, ...failingLine(result), ...(withOutput ? outputLines(result) : [])]
      : []
    const title = `${id}  ${headline(statement)}${weight === 'required' ? '' : ` (${weight})`}`
    return [row(result?.status ?? 'unknown', title), ...[...checkLine(criterion), ...facts].map(indented)]
  })
  const findings = verdict.findings
    .filter(({ status }) => status !== 'pass')
    .map(({ status, stage, enforced, detail }) =>
      row(status, `${stage}${enforced ? '' : ' (observed)'}: ${detail}`),
    )
  return [...criteria, ...findings]
}

export function reviewLines({ review }: Verdict): string[] {
  const criteria = review?.criteria.length
    ? [`${review.criteria.join(', ')}: nothing else can decide this`]
    : []
  const judge = review?.judge ? [`judge: ${review.judge.summary}`, review.judge.diff.trimEnd()] : []
  return section('For your review', [...criteria, ...judge])
}

export function verdictText(contract: Contract, verdict: Verdict): string {
  return paragraphs(
    [`The gate ${verdict.status === 'pass' ? 'passed' : 'did not pass'}: ${formatScore(verdict)}.`],
    section('Criteria', resultLines(contract, verdict, { withOutput: true })),
    reviewLines(verdict),
    section('Risks', verdict.risks),
    isolationLines(verdict.isolation),
  )
}
