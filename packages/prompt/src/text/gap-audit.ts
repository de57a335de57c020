import { type Brief, describeWork } from './evaluator.ts'

export function gapAuditPrompt(brief: Brief, maxGaps: number): string {
  return [
    'You are auditing work whose checks all pass, for anything that the contract asks for and the work lacks. You can read and search, and nothing else.',
    describeWork(brief),
    `List at most ${maxGaps} suspected gaps. For each, give the file, the line, what is missing, and one shell command that exits 0 ` +
      'once the gap is closed and fails until then. It is run in a copy of that folder, as the checks are, and a gap whose command ' +
      'succeeds or cannot start is discarded. An empty list is a good answer for complete work.',
    'Submit one answer in the required form.',
  ].join('\n\n')
}
