import { formatScore } from 'longloop/run'
import type { CriterionResult, Verdict } from 'longloop/schema'
import { clip, clipStart, listOf } from 'longloop/util'
import { quote } from './quote.ts'

const MAX_RESULTS = 6

/** Stack frames inside Node itself, which would crowd the failure out of a short excerpt. */
const NODE_FRAME = /^\s+at (.* \()?node:[\w/]+:\d+:\d+\)?\n/gm

const excerpt = (output: string, length: number) => clipStart(output.replace(NODE_FRAME, '').trim(), length)

function resultLines({ id, status, detail, tests, output }: CriterionResult, outputLength: number): string[] {
  const unnamed = tests?.failing.filter((test) => !detail.includes(test)) ?? []
  const streams = Object.entries(output ?? {}).filter(([, text]) => text.trim() && outputLength > 0)
  return [
    `- ${id} ${status}: ${clip(detail, 500)}`,
    ...(unnamed.length > 0 ? [`  Failing: ${clip(listOf(unnamed, 8), 500)}`] : []),
    ...streams.map(([name, text]) => `  End of ${name}:\n${quote(excerpt(text, outputLength))}`),
  ]
}

/** What the gate found, with at most about `outputLength` characters of check output in all. */
export function verdictText(verdict: Verdict, outputLength: number): string {
  const open = verdict.criteria.filter(({ status }) => status !== 'pass')
  const findings = verdict.findings.filter(({ status, enforced }) => enforced && status !== 'pass')
  const shown = open.slice(0, MAX_RESULTS)
  const streams = shown
    .flatMap(({ output }) => Object.values(output ?? {}))
    .filter((text) => text.trim()).length
  const perStream = Math.floor(outputLength / Math.max(1, streams))
  const rest = open.slice(MAX_RESULTS).map(({ id }) => id)
  return [
    `${formatScore(verdict)}.`,
    ...findings.slice(0, MAX_RESULTS).map(({ detail }) => `- ${clip(detail, 500)}`),
    ...shown.flatMap((result) => resultLines(result, perStream)),
    ...(rest.length > 0 ? [`Also open: ${listOf(rest, 20)}.`] : []),
    ...(verdict.review?.judge
      ? [
          `Your version passes only under the tests and settings that you changed. ${clip(verdict.review.judge.summary, 500)}`,
          'If the objective needs that change, say why with run_block, kind "dispute". Otherwise make the original tests pass.',
        ]
      : []),
  ].join('\n')
}
