import { LongLoopError } from 'longloop/util'

export interface CriterionSpec {
  statement: string
  check?: string
  expect?: { exit?: number; stdout?: string; file?: string }
}

/** Each form of expectation, as it ends a spec. A single bar comes before it: `|| exit 1` is shell. */
const EXPECTATIONS: [RegExp, (value: string) => CriterionSpec['expect']][] = [
  [/(?<!\|)[|｜]\s*(?:exit\s+|退出码\s*)(\d+)$/, (code) => ({ exit: Number(code) })],
  [/(?<!\|)[|｜]\s*stdout\s+\/(.+)\/$/s, (stdout) => ({ stdout })],
  [/(?<!\|)[|｜]\s*(?:file|文件)\s+([^|｜\s-][^|｜]*)$/, (file) => ({ file })],
]

/** Reads `statement | command | expectation`. The last part is the command's own unless it reads as an expectation. */
export function readCriterion(spec: string, flag: string): CriterionSpec {
  const bar = spec.search(/[|｜]/)
  if (bar < 0) return { statement: spec.trim() }
  const statement = spec.slice(0, bar).trim()
  const rest = spec.slice(bar + 1).trim()
  if (/[|｜]\s*stdout\s/.test(rest) && !(rest.endsWith('/') && /[|｜]\s*stdout\s+\/.+\/$/s.test(rest)))
    throw new LongLoopError('bad-input', `${flag}: write the output to expect as stdout /pattern/, and last.`)
  // As a command, `exit 0` or `file report.html` would pass whatever the work did.
  if (EXPECTATIONS.some(([form]) => form.exec(`|${rest}`)?.index === 0))
    throw new LongLoopError(
      'bad-input',
      `${flag}: "${rest}" is an expectation, and needs a command before it. To require a file, use --file PATH.`,
    )
  for (const [form, read] of EXPECTATIONS) {
    const match = form.exec(rest)
    if (match) return { statement, check: rest.slice(0, match.index).trim(), expect: read(match[1] ?? '') }
  }
  return { statement, check: rest }
}
