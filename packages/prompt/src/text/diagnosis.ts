import type { Run } from 'longloop/run'
import { clip } from 'longloop/util'
import { contractText } from './contract.ts'
import { quote } from './quote.ts'
import { knowledgeLines } from './round.ts'
import { verdictText } from './verdict.ts'

export const diagnosisPrompt = (run: Run): string =>
  [
    'LongLoop diagnosis. Another agent has stalled on the contract below. You can only read.',
    'Find the cause in the workspace, and submit it with one concrete next step. Set needsPerson only if no agent could go on without a decision, a secret or an act of a person.',
    '',
    contractText(run),
    '',
    `The gate: ${verdictText(run.verdict, 2000)}`,
    ...knowledgeLines(run, 10),
    'The latest events, with the agent quoted:',
    quote(
      run.moments
        .slice(-20)
        .map(({ text }) => clip(text, 300))
        .join('\n'),
    ),
  ].join('\n')
