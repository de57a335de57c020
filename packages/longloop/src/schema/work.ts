import { z } from 'zod'
import { Command } from './contract.ts'
import { Count, Digest, Text } from './scalars.ts'

export const Task = z.object({
  id: z.string(),
  title: Text,
  status: z.enum(['pending', 'in-progress', 'done']),
  addresses: z.array(z.string()).min(1),
  dependsOn: z.array(z.string()),
  verify: Command.optional(),
  writeScope: z.array(Text),
})
export type Task = z.infer<typeof Task>

export const Note = z.object({
  kind: z.enum(['decision', 'assumption', 'question', 'dead-end']),
  text: Text,
  /** What anyone can run or read to confirm a dead end. */
  check: Text.optional(),
})
export type Note = z.infer<typeof Note>

export const Evidence = z.object({
  id: z.string(),
  kind: z.enum(['file', 'command', 'url', 'commit', 'observation']),
  pointer: Text,
  criteria: z.array(z.string()).min(1),
  hash: Digest,
  tree: Digest,
})
export type Evidence = z.infer<typeof Evidence>

export const Blocker = z.object({
  kind: z.enum(['blocker', 'needs-human', 'dispute']),
  blocker: Text,
  attempted: z.array(Text),
})
export type Blocker = z.infer<typeof Blocker>

/** What one worker leaves for the next. */
export const Report = z.object({
  summary: Text.optional(),
  nextStep: Text.optional(),
  carryForward: Text.optional(),
})
export type Report = z.infer<typeof Report>

export const Job = z.object({ id: z.string(), label: z.string() })
export type Job = z.infer<typeof Job>

export const RoundOutcome = z.enum([
  'completed',
  'output-limit',
  /** A person cancelled, paused or stopped it. */
  'cancelled',
  /** LongLoop ended it, at a limit or on a question. */
  'cut',
  'provider-transient',
  'provider-fatal',
  'overflow',
  'error',
  /** It was sent, and the process ended before it did. */
  'unknown',
])
export type RoundOutcome = z.infer<typeof RoundOutcome>

/** What LongLoop saw of a round. */
export const RoundFacts = z.object({
  toolCalls: Count,
  toolErrors: Count,
  reads: Count,
  /** Reads whose result the Run had not seen before. */
  newReads: Count,
  /** It made the same calls as the round before. */
  sameCalls: z.boolean(),
  /** The stuck pattern in the latest calls, in words. */
  pattern: z.string().optional(),
  polledLiveJob: z.boolean(),
  /** Every call was such a poll. */
  onlyPolled: z.boolean().optional(),
  /** How full the worker's context was, from 0 to 1. */
  context: z.number().optional(),
})
export type RoundFacts = z.infer<typeof RoundFacts>

export const Usage = z.object({ input: Count, output: Count, cacheReads: Count })
export type Usage = z.infer<typeof Usage>
