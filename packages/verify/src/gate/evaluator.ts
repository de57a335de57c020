import { evaluatorPrompt } from '@longloop/prompt/text/evaluator'
import { type CriterionResult, type Finding, Status } from 'longloop/schema'
import { clip, oneLine } from 'longloop/util'
import { z } from 'zod'
import { readText } from '../project.ts'
import type { GateRequest } from '../verifier.ts'
import { failure } from './finding.ts'
import type { Gate } from './gate.ts'
import { askReader } from './reader.ts'

const MAX_REASON = 600
const MAX_COUNTEREXAMPLES = 10

const Answer = z.object({
  criteria: z.array(z.object({ id: z.string(), status: Status, reason: z.string() })),
  counterexamples: z.array(
    z.object({
      file: z.string(),
      passage: z.string().describe('Copied exactly from the file.'),
      problem: z.string(),
    }),
  ),
})
type Answer = z.infer<typeof Answer>

const brief = (text: string) => clip(oneLine(text), MAX_REASON)

/** Keeps the counterexamples whose passage really is in their file. */
async function vetoesOf(gate: Gate, snapshot: string, { counterexamples }: Answer): Promise<Finding[]> {
  const vetoes: Finding[] = []
  for (const { file, passage, problem } of counterexamples.slice(0, MAX_COUNTEREXAMPLES)) {
    const path = gate.layout.resolve(file)
    const text = oneLine((await readText(gate.tree, snapshot, path)) ?? '')
    if (oneLine(passage) !== '' && text.includes(oneLine(passage)))
      vetoes.push(
        failure(
          'evaluator',
          path,
          `The evaluator objects to ${path} (${clip(oneLine(passage), 160)}): ${brief(problem)}`,
        ),
      )
  }
  return vetoes
}

function decide(result: CriterionResult, { criteria }: Answer): CriterionResult {
  const answers = criteria.filter(({ id }) => id === result.id)
  const [answer] = answers
  if (!answer || answers.some(({ status }) => status !== answer.status) || answer.reason.trim() === '')
    return { ...result, detail: 'The evaluator did not decide it.' }
  const basis = answer.status === 'unknown' ? 'none' : 'model'
  return { ...result, status: answer.status, basis, detail: `Evaluator: ${brief(answer.reason)}` }
}

/** Lets the evaluator decide the criteria in `open` and veto the rest. It sees to no other criterion. */
export async function evaluate(
  gate: Gate,
  { tree: snapshot, evidence }: Pick<GateRequest, 'tree' | 'evidence'>,
  { results, open }: { results: CriterionResult[]; open: string[] },
): Promise<{ results: CriterionResult[]; findings: Finding[] }> {
  const { objective, constraints, acceptance } = gate.contract
  const statements = acceptance.map(({ id, statement }) => [id, statement])
  const pointers = evidence.map(({ pointer, criteria }) => [pointer, criteria])
  const answer = await gate.results.reuse(
    ['evaluator', snapshot, objective, constraints, statements, pointers],
    () =>
      askReader(gate, {
        label: 'evaluator',
        snapshot,
        results,
        prompt: (work) => evaluatorPrompt(work, open, evidence),
        answer: Answer,
      }),
    (given) => given !== undefined,
  )
  const about = { stage: 'evaluator', subject: 'evaluator', enforced: true } as const
  if (!answer) {
    const detail = gate.context.ask ? 'The evaluator gave no usable answer.' : 'No evaluator could be asked.'
    return { results, findings: [{ ...about, status: 'unknown', detail }] }
  }
  const vetoes = await vetoesOf(gate, snapshot, answer)
  return {
    results: results.map((result) => (open.includes(result.id) ? decide(result, answer) : result)),
    findings:
      vetoes.length > 0
        ? vetoes
        : [{ ...about, status: 'pass', detail: 'The evaluator found no counterexample.' }],
  }
}
