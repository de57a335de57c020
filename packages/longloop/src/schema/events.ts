import { z } from 'zod'
import { REASONS, STATES } from '../run/states.ts'
import { Contract, Mode } from './contract.ts'
import { Policy } from './policy.ts'
import { Count, Digest, RunId } from './scalars.ts'
import { Finding, Preflight, Verdict } from './verdict.ts'
import { Blocker, Evidence, Job, Note, Report, RoundFacts, RoundOutcome, Task, Usage } from './work.ts'

const Reason = z.enum(REASONS)

export const Wait = z.object({
  on: z.enum(['job', 'provider', 'person']),
  detail: z.string(),
  deadline: z.number(),
})
export type Wait = z.infer<typeof Wait>

/** Why the gate ran. */
export const Trigger = z.enum(['claim', 'tool', 'plan', 'person', 'final', 'round'])
export type Trigger = z.infer<typeof Trigger>

const decision = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.object({ kind: z.literal(kind), why: z.string(), ...shape })

export const Decision = z.discriminatedUnion('kind', [
  decision('round', { tidyUp: z.boolean() }),
  decision('verify', { trigger: Trigger, evaluate: z.boolean(), only: z.array(z.string()).optional() }),
  decision('challenge', {}),
  decision('assess', { stall: Count, effect: z.enum(['reset', 'add', 'hold']) }),
  decision('go-fresh', { cause: z.enum(['stall', 'context']) }),
  decision('compact', {}),
  decision('drop-carry-forward', {}),
  decision('diagnose', {}),
  decision('audit', {}),
  decision('wait', { on: Wait.shape.on, ms: z.number() }),
  /** Under `--manual`, until a person steps. */
  decision('hold', {}),
  decision('stop', { state: z.enum(['done', 'exhausted', 'blocked', 'paused']), reason: Reason }),
])
export type Decision = z.infer<typeof Decision>

const event = <Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) =>
  z.object({ type: z.literal(type), ...shape })

/** What LongLoop observed or did. */
const facts = [
  event('created', {
    version: z.int(),
    id: RunId,
    workspace: z.string(),
    contract: Contract,
    preflight: Preflight,
    policy: Policy,
    manual: z.boolean(),
    proposedBy: z.enum(['person', 'model']),
  }),
  event('attached', { session: z.string(), canAsk: z.boolean(), policy: Policy }),
  event('moved', {
    to: z.enum(STATES),
    reason: Reason.optional(),
    detail: z.string().optional(),
    wait: Wait.optional(),
  }),
  event('decided', { decision: Decision }),
  event('round-reserved', { round: Count, messageId: z.string() }),
  event('round-refused', { round: Count, why: z.string() }),
  event('round-admitted', { round: Count }),
  event('round-ended', {
    outcome: RoundOutcome,
    error: z.string().optional(),
    facts: RoundFacts.optional(),
    lastWords: z.string().optional(),
  }),
  event('tree-changed', {
    tree: Digest,
    count: Count,
    paths: z.array(z.string()),
    outOfScope: z.array(z.string()),
  }),
  event('jobs-seen', { live: z.array(Job), outwaited: z.boolean() }),
  event('model-called', { usage: Usage, cost: z.number(), verification: z.boolean() }),
  event('tool-called', {}),
  event('subagent-started', {}),
  /** Keeps the time spent current through a long silence, so that a crash loses little of it. */
  event('tick', {}),
  event('verified', { trigger: Trigger, verdict: Verdict }),
  event('audited', { gaps: z.array(Finding) }),
  event('noticed', { text: z.string() }),
] as const

/** What a model said. None of it is proof. */
const modelWords = [
  event('planned', { tasks: z.array(Task) }),
  event('noted', { note: Note }),
  event('evidenced', { evidence: Evidence }),
  event('claimed', { summary: z.string(), evidenceIds: z.array(z.string()) }),
  event('blocker-reported', { blocker: Blocker }),
  event('reported', { report: Report }),
  event('diagnosed', { text: z.string(), needsPerson: z.boolean() }),
] as const

/** What a person said or authorised. */
const personWords = [
  event('pinned', { text: z.string(), kind: z.enum(['earlier', 'steering', 'answer']) }),
  event('unpinned', { id: z.string() }),
  event('stepped', {}),
  event('verify-requested', {}),
  event('mode-set', { mode: Mode }),
  event('amended', {
    /** Each amendment, in words. */
    changes: z.array(z.string()),
    contract: Contract,
    accepted: z.array(z.string()),
    /** Present when the amendments changed what the gate does. */
    preflight: Preflight.optional(),
  }),
  event('restored', { tree: Digest, replaced: Digest, isUndo: z.boolean() }),
] as const

export const RunEvent = z.discriminatedUnion('type', [...facts, ...modelWords, ...personWords])
export type RunEvent = z.infer<typeof RunEvent>
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>

export type Author = 'longloop' | 'model' | 'person'

const authors = new Map<string, Author>([
  ...modelWords.map(({ shape }) => [shape.type.value, 'model'] as const),
  ...personWords.map(({ shape }) => [shape.type.value, 'person'] as const),
])

export const authorOf = (type: RunEvent['type']): Author => authors.get(type) ?? 'longloop'

/** One line of a journal. */
export interface Entry {
  seq: number
  at: number
  by: Author
  event: RunEvent
  hash: string
}
