import { existsSync, realpathSync } from 'node:fs'
import { resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { diagnosisPrompt } from '@longloop/prompt/text/diagnosis'
import { refusals } from '@longloop/prompt/text/replies'
import type { AskReader } from '@longloop/verify'
import type { ToolCall } from 'longloop'
import { jsonSchemaOf } from 'longloop/dsh/model-facing'
import { isWithin } from 'longloop/paths'
import type { Run } from 'longloop/run'
import { type Policy, type RunEvent, Text } from 'longloop/schema'
import { z } from 'zod'
import type { Crew, Member } from './crew.ts'

const READ_TOOLS = ['read', 'glob', 'grep']
const SUBMIT_TOOL = 'structured_output'

/** Starts read-only children, and again after a passing provider error. `verifying` charges them to the verification allowance. */
export function readerOf(crew: Crew, { waitMs, backoffMs }: Policy, verifying: boolean): AskReader {
  async function askOnce({ root, ...request }: Parameters<AskReader>[0]) {
    let member: Member | undefined
    const signal = AbortSignal.any([request.signal, AbortSignal.timeout(waitMs)])
    const child = await crew.startChild(
      { role: 'reader', root, verifying },
      { ...request, signal, tools: { allow: READ_TOOLS } },
      ({ id }) => (member = crew.get(id)),
    )
    try {
      return { answer: await child.result, outcome: member?.lastEnd?.outcome }
    } finally {
      await crew.release([child])
    }
  }

  return async (request) => {
    for (const ms of backoffMs) {
      const { answer, outcome } = await askOnce(request)
      if (outcome !== 'provider-transient') return answer
      // Whoever asked tells an abort from a missing answer.
      if (!(await sleep(ms, true, { signal: request.signal }).catch(() => false))) return undefined
    }
    return (await askOnce(request)).answer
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
  const ask = readerOf(crew, run.policy, false)
  const answer = Diagnosis.safeParse(await ask({ ...request, answer: jsonSchemaOf(Diagnosis) })).data
  if (!answer) return { type: 'noticed', text: 'The diagnosing agent gave no usable report.' }
  return {
    type: 'diagnosed',
    text: `${answer.cause}\nNext step: ${answer.nextStep}`,
    needsPerson: answer.needsPerson,
  }
}
