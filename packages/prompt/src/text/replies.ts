import { budgetOf, formatGauge, isVerdictCurrent, type Run } from 'longloop/run'
import type { Verdict } from 'longloop/schema'
import { listOf } from 'longloop/util'
import { knowledgeLines } from './round.ts'
import { verdictText } from './verdict.ts'

const OUTPUT_LENGTH = 3000

/** What the tools answer. */
export const replies = {
  proposed: (run: Run) =>
    [
      `${run.id} is a draft. Nothing starts until the person confirms it, with /run confirm or on the Run Strip. Tell them so and end your turn.`,
      `Preflight: ${verdictText(run.verdict, 0)}`,
      ...run.preflight.warnings,
    ].join('\n'),
  planned: (uncovered: string[]) =>
    `The plan is recorded.${uncovered.length > 0 ? ` No task addresses ${listOf(uncovered, 20)}.` : ''}`,
  noted: 'Noted.',
  evidenced: (id: string, lacking: string[]) =>
    `Registered as ${id}.${lacking.length > 0 ? ` Still without evidence: ${listOf(lacking, 20)}.` : ''}`,
  status: (run: Run, now: number) =>
    [
      `${run.id} is ${run.state}${run.reason ? ` (${run.reason})` : ''}. Used: ${budgetOf(run, now).map(formatGauge).join(', ')}.`,
      `Last verdict${isVerdictCurrent(run) ? '' : ' (not of the current state)'}: ${verdictText(run.verdict, OUTPUT_LENGTH)}`,
      ...knowledgeLines(run, 50),
    ].join('\n'),
  verified: (verdict: Verdict) =>
    verdictText(verdict, OUTPUT_LENGTH) +
    (verdict.status === 'pass'
      ? '\nThe Run completes when you end this turn, if you change nothing more.'
      : ''),
  claimed: (unknownIds: string[]) =>
    `The claim is recorded, and the gate will decide.${unknownIds.length > 0 ? ` There is no evidence ${listOf(unknownIds)}.` : ''}`,
  blocked: {
    blocker: 'The blocker is recorded.',
    'needs-human': 'The person is being asked.',
    dispute: 'The dispute is recorded. Finish the rest of the work; a person will then review the change.',
  },
  handedOff: (path: string) => `The handoff is in ${path}.`,
}

/** Why a tool call was refused. */
export const refusals = {
  noRun: 'This session has no Run in progress. run_start proposes one.',
  helper: 'Only the agent that works the round can do this. Report back to it instead.',
  unknownCriteria: (ids: string[], known: string[]) =>
    `There is no criterion ${listOf(ids)}. The contract has ${listOf(known, 20)}.`,
  duplicateTask: (id: string) => `Two tasks have the id ${id}.`,
  unknownDependency: (id: string, missing: string) =>
    `${id} depends on ${missing}, which is not in the plan.`,
  cycle: (ids: string[]) => `${listOf(ids)} can never start: their dependencies form a cycle.`,
  overlap: (first: string, second: string) =>
    `${first} and ${second} are both in progress, and their write scopes overlap.`,
  samePlan: 'The Run has stalled on this plan. The new one must take a different approach.',
  deadEnd: (title: string) => `"${title}" is a recorded dead end.`,
  uncheckableDeadEnd: 'A dead end needs `check`: a command, file or error that shows it.',
  missingFile: (path: string) => `${path} is not a file in the workspace.`,
  outsideRoot: (root: string) => `Only ${root} may be read. Give an absolute path inside it.`,
  readOnly: 'This agent can only read.',
}
