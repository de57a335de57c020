import { LongLoopError } from 'longloop/util'

export interface CriterionSpec {
  statement: string
  check?: string
  expect?: { exit?: number; stdout?: string; file?: string }
}

/** Each form of expectation, as it ends a spec. A single bar comes before it: `|| exit 1` is shell. */
const EXPECTATIONS: [RegExp, (value: string) => NonNullable<CriterionSpec['expect']>][] = [
  [/(?<!\|)[|｜]\s*(?:exit\s+|退出码\s*)(\d+)$/, (code) => ({ exit: Number(code) })],
  [/(?<!\|)[|｜]\s*stdout\s+\/(.+)\/$/s, (stdout) => ({ stdout })],
  [/(?<!\|)[|｜]\s*(?:file|文件)\s+([^|｜\s-][^|｜]*)$/, (file) => ({ file })],
]

function splitExpectation(text: string) {
  for (const [form, read] of EXPECTATIONS) {
    const match = form.exec(text)
    if (match) return { before: text.slice(0, match.index).trim(), expectation: read(match[1] ?? '') }
  }
  return undefined
}

/** Reads `statement | command | expectation…`. A last part is the command's own unless it reads as an expectation. */
export function readCriterion(spec: string, flag: string): CriterionSpec {
  const refusal = (problem: string) => new LongLoopError('bad-input', `${flag}: ${problem}`)
  const bar = spec.search(/[|｜]/)
  if (bar < 0) return { statement: spec.trim() }
  const statement = spec.slice(0, bar).trim()
  // The first bar stays on, so that `exit 0` or `file out.html` is never left as the command: it would always pass.
  let rest = spec.slice(bar).trim()
  let expect: CriterionSpec['expect']
  for (let split; (split = splitExpectation(rest)); rest = split.before) {
    if (Object.keys(split.expectation).some((key) => key in (expect ?? {})))
      throw refusal('give each kind of expectation once.')
    expect = { ...split.expectation, ...expect }
  }
  if (rest === '')
    throw refusal('an expectation needs a command before it. To require a file, use --file PATH.')
  if (/[|｜]\s*stdout\s/.test(rest))
    throw refusal('write the output to expect as stdout /pattern/, after the command.')
  return { statement, check: rest.slice(1).trim(), ...(expect && { expect }) }
}
