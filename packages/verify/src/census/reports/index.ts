import { type Census, countTests } from '../census.ts'
import type { CensusRoom } from '../room.ts'
import { streamText } from '../stream-file.ts'
import { type Result, Tally } from '../tally.ts'
import { readJunit } from './junit.ts'
import { readTap } from './tap.ts'

/** Reads a JUnit or TAP file, whichever it is. */
async function readReport(path: string, add: (result: Result) => void): Promise<void> {
  let start = ''
  for await (const chunk of streamText(path)) {
    start = chunk.trimStart()
    if (start) break
  }
  if (!start) throw new Error('it is empty')
  if (start.includes('\0')) throw new Error('it is not UTF-8 text')
  await (start.startsWith('<') ? readJunit : readTap)(streamText(path), add)
}

/**
 * Takes a criterion's `report` into account. The code under test can write that file too, so where a runner
 * reported by itself the file can only count against it.
 */
export async function addReport(own: Census, room: CensusRoom, report: string): Promise<Census> {
  const tally = new Tally(room)
  const path = await room.locate(report)
  if (!path) tally.gap(`The check did not write its report, ${report}.`)
  else {
    tally.ran('report')
    await readReport(path, (result) => tally.add(result)).catch((error: Error) =>
      tally.gap(`${report} is not a complete JUnit or TAP report: ${error.message.replace(/\.$/, '')}.`),
    )
  }
  const written = tally.census()
  if (own.runners.length === 0) return { ...written, gaps: [...own.gaps, ...written.gaps] }
  const gaps = [...own.gaps, ...written.gaps]
  if (countTests(written).failed > 0 && countTests(own).failed === 0)
    gaps.push(`${report} lists failed tests.`)
  return { ...own, gaps }
}
