import { expectationsOf, formatCommand, type Run } from 'longloop/run'
import type { Criterion, Deliverable } from 'longloop/schema'
import { clip } from 'longloop/util'
import { quote } from './quote.ts'

export const DISCIPLINE = `You are working on a LongLoop Run, in rounds. Each round's message gives the facts; trust them over your memory.
The Run ends when a gate, not you, finds the contract met. It runs the checks on a clean copy, with the tests and runner settings as they were at the start, so fix the code: weakening a test cannot pass. You may add tests.
Plan larger work with run_plan and note decisions and dead ends with run_note: your history may be dropped between rounds. Call run_finish when the criteria hold, run_block when you cannot go on. End your turn to wait for a background job.`

function criterionLine(criterion: Criterion): string {
  const { id, statement, check, hidden, weight } = criterion
  const command = check && [`check: ${formatCommand(check)}`, ...expectationsOf(criterion)].join('; expect ')
  const proof = hidden ? 'hidden check' : (command ?? 'no check: register evidence with run_evidence')
  return `- ${id}${weight === 'required' ? '' : ' (nice to have)'}: ${statement} [${proof}]`
}

const deliverableLine = ({ path, glob, tracked, check }: Deliverable) =>
  `${path ?? glob}${tracked ? ' (tracked in git)' : ''}${check ? ` [check: ${formatCommand(check)}]` : ''}`

export const bullets = (title: string, items: readonly string[]) =>
  items.length === 0 ? [] : [`${title}:`, ...items.map((item) => `- ${item}`)]

/** The contract, without its budget: raising a limit must not change the system prompt. */
export function contractText({ contract }: Run): string {
  return [
    'Objective:',
    quote(contract.objective),
    ...(contract.deliverable ? [`Deliverable: ${contract.deliverable}`] : []),
    'Criteria:',
    ...contract.acceptance.map(criterionLine),
    ...bullets('Files that must exist', contract.deliverables.map(deliverableLine)),
    ...bullets('Frozen, never to be changed', contract.freeze),
    ...bullets('Tests that you are meant to change', contract.thaw),
    ...bullets('Excused tests, not your job', contract.excuse),
    ...bullets('Constraints', contract.constraints),
    ...bullets('Not goals', contract.nonGoals),
  ].join('\n')
}

/** The system prompt's section. It changes only when a person changes the contract or the pins. */
export function runSection(run: Run, role: 'worker' | 'helper'): string {
  const opening =
    role === 'worker' ? DISCIPLINE : 'Your task is part of a LongLoop Run. Keep to its contract.'
  const pins = run.pins.map(
    ({ text, question }) =>
      `${question ? `Their answer to the agent's question ${JSON.stringify(clip(question, 400))}:\n` : ''}${quote(text)}`,
  )
  const pinned =
    pins.length > 0 ? ['', 'Pinned instructions from the person, which always apply:', ...pins] : []
  return [opening, '', `Contract of ${run.id}`, contractText(run), ...pinned].join('\n')
}
