import type { Brief } from '@longloop/prompt/text/evaluator'
import { jsonSchemaOf } from 'longloop/dsh/model-facing'
import type { CriterionResult, Digest } from 'longloop/schema'
import type { z } from 'zod'
import { type Gate, visit } from './gate.ts'

interface Question<Answer> {
  label: string
  snapshot: Digest
  results: CriterionResult[]
  prompt(brief: Brief): string
  answer: z.ZodType<Answer>
}

/** Asks a read-only child about a snapshot. Undefined where there is no child, or no well-formed answer. */
export async function askReader<Answer>(gate: Gate, question: Question<Answer>): Promise<Answer | undefined> {
  const { ask, signal, onStep } = gate.context
  const { label, snapshot, results } = question
  if (!ask) return undefined
  onStep?.(`Asking the ${label}`)
  const answer = jsonSchemaOf(question.answer)
  const changed = (await gate.tree.changes(gate.pins.start, snapshot)).map(({ path }) => path)
  // What is exposed to checks is not for a model to read.
  const contract = { ...gate.contract, expose: [] }
  return visit({ ...gate, contract }, snapshot, async ({ path: root }) => {
    const prompt = question.prompt({ contract, results, root, changed })
    const submitted = await ask({ label, prompt, root, answer, signal }).catch(() => signal.throwIfAborted())
    // Its tools take absolute paths, which mean nothing once the room is gone.
    const relative = JSON.stringify(submitted ?? null).replaceAll(JSON.stringify(`${root}/`).slice(1, -1), '')
    return question.answer.safeParse(JSON.parse(relative)).data
  })
}
