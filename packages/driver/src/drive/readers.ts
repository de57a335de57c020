import { existsSync, realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import { diagnosisPrompt } from '@longloop/prompt/text/diagnosis'
import { refusals } from '@longloop/prompt/text/replies'
import type { AskReader } from '@longloop/verify'
import type { ToolCall } from 'longloop'
import { jsonSchemaOf } from 'longloop/dsh/model-facing'
import { isWithin } from 'longloop/paths'
import type { Run } from 'longloop/run'
import { type RunEvent, Text } from 'longloop/schema'
import { z } from 'zod'
import type { Crew } from './crew.ts'

const READ_TOOLS = ['read', 'glob', 'grep']
const SUBMIT_TOOL = 'structured_output'

/** Starts read-only children. `verifying` charges them to the verification allowance. */
export function readerOf(
  crew: Crew,
  { verifying, limitMs }: { verifying: boolean; limitMs: number },
): AskReader {
  return async ({ root, ...request }) => {
    const child = await crew.startChild(
      { role: 'reader', root, verifying },
      {
        ...request,
        signal: AbortSignal.any([request.signal, AbortSignal.timeout(limitMs)]),
        tools: { allow: READ_TOOLS },
      },
    )
    try {
      return await child.result
    } finally {
      await crew.release([child])
    }
  }
}

const Target = z.object({ file_path: z.string().optional(), path: z.string().optional() })
const real = (path: string) => (existsSync(path) ? realpathSync(path) : path)

/** Backs the allow list, and keeps a reader out of the live workspace that its relative paths lead to. */
export function guardReader({ name, args }: ToolCall, root: string, cwd: string): string | undefined {
  if (name === SUBMIT_TOOL) return undefined
  if (!READ_TOOLS.includes(name)) return refusals.readOnly
  const target = Target.safeParse(args).data
  const path = resolve(cwd, (name === 'read' ? target?.file_path : target?.path) ?? '.')
  return isWithin(real(root), real(path)) ? undefined : refusals.outsideRoot(root)
}

const Diagnosis = z.object({ cause: Text, nextStep: Text, needsPerson: z.boolean() })

export async function diagnose(run: Run, crew: Crew, signal: AbortSignal): Promise<RunEvent> {
  const request = { label: 'LongLoop diagnosis', prompt: diagnosisPrompt(run), root: run.workspace, signal }
  const answer = Diagnosis.safeParse(
    await readerOf(crew, { verifying: false, limitMs: run.policy.waitMs })({
      ...request,
      answer: jsonSchemaOf(Diagnosis),
    }),
  ).data
  if (!answer) return { type: 'noticed', text: 'The diagnosing agent gave no usable report.' }
  return {
    type: 'diagnosed',
    text: `${answer.cause}\nNext step: ${answer.nextStep}`,
    needsPerson: answer.needsPerson,
  }
}
