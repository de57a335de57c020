import { gapAuditPrompt } from '@longloop/prompt/text/gap-audit'
import type { Digest, Finding } from 'longloop/schema'
import { clip, clipStart, oneLine } from 'longloop/util'
import { z } from 'zod'
import { execute } from './execute.ts'
import { failure } from './finding.ts'
import type { Gate } from './gate.ts'
import { askReader } from './reader.ts'

const MAX_TEXT = 600

const Answer = z.object({
  gaps: z.array(z.object({ file: z.string(), line: z.number(), missing: z.string(), command: z.string() })),
})

/** Returns the suspected gaps whose command ran and failed. They are work to do, and decide no verdict. */
export async function auditGaps(gate: Gate, snapshot: Digest): Promise<Finding[]> {
  const { maxGaps, minTimeout } = gate.config
  const answer = await askReader(gate, {
    label: 'gap audit',
    snapshot,
    results: [],
    prompt: (brief) => gapAuditPrompt(brief, maxGaps),
    answer: Answer,
  })
  const gaps: Finding[] = []
  for (const { file, line, missing, command } of answer?.gaps.slice(0, maxGaps) ?? []) {
    if (command.trim() === '') continue
    const { exitCode, unrunnable, stdout, stderr } = await execute(
      gate,
      { check: command, timeout: minTimeout },
      { snapshot },
    )
    if (!exitCode || unrunnable) continue
    const output = clipStart(`${stdout}\n${stderr}`.trim(), MAX_TEXT)
    const place = `${clip(file, 200)}:${line}`
    const shown = `This exits ${exitCode}: ${clip(command, MAX_TEXT)}\n${output}`.trim()
    gaps.push(failure('gap', place, `A gap at ${place}: ${clip(oneLine(missing), MAX_TEXT)}\n${shown}`))
  }
  return gaps
}
