import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { Parser, type FinalResults, type Result as Point } from 'tap-parser'
import type { Result } from '../tally.ts'

/** Streams the test points of a TAP report. Rejects if it bailed out, or did not keep to its plan. */
export async function readTap(chunks: AsyncIterable<string>, add: (result: Result) => void): Promise<void> {
  let problem: string | undefined

  // A subtest's points come before the point that names it, so they wait for that name.
  function listen(parser: Parser, emit: (result: Result) => void) {
    let below: Result[] = []
    parser.on('child', (child: Parser) => listen(child, (result) => below.push(result)))
    parser.on('assert', (point: Point) => {
      const outcome = point.skip || point.todo ? 'skipped' : point.ok ? 'passed' : 'failed'
      const name = point.name.trim()
      for (const result of below) emit({ ...result, suite: [name, ...result.suite] })
      if (below.length === 0) emit({ file: '', suite: [], name, outcome })
      else if (
        outcome === 'failed' &&
        below.every((result) => ['passed', 'skipped'].includes(result.outcome))
      )
        emit({ file: '', suite: [name], name: '', outcome: 'error' })
      below = []
    })
    parser.on('complete', ({ bailout, plan, count }: FinalResults) => {
      for (const result of below) emit(result)
      if (bailout) problem ??= 'it bailed out'
      else if (plan.start === null || plan.end === null) problem ??= 'it has no plan'
      else if (plan.end - plan.start + 1 !== count)
        problem ??= `it planned ${plan.end - plan.start + 1} tests and ran ${count}`
    })
  }

  const parser = new Parser()
  listen(parser, add)
  for await (const line of createInterface({ input: Readable.from(chunks), crlfDelay: Infinity }))
    parser.write(`${line.trimEnd() || line}\n`)
  parser.end()
  // The parser makes up an empty plan for text that holds no TAP at all.
  if (parser.syntheticPlan) problem ??= 'it has no plan'
  if (problem) throw new Error(problem)
}
