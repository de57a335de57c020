import type { Context } from './plugin.ts'
import type { HostServices } from './shapes.ts'

export interface Feature {
  service: string
  usedFor: string
  /** No Run can start without it. */
  essential: boolean
  present: boolean
}

const ESSENTIAL = {
  agents: 'rounds',
  sessions: 'rounds',
  tools: 'the run_* tools',
  systemPrompt: 'the contract',
}

const OPTIONAL: Partial<Record<keyof HostServices, string>> = {
  subagents: 'fresh rounds, the evaluator, diagnosis and the gap audit',
  jobs: 'waiting on background jobs',
  compaction: 'compacting between rounds',
  sandbox: 'the portable clean room',
}

/** The host services that LongLoop uses, and whether this profile has each. */
export const featuresOf = (ctx: Context): Feature[] =>
  Object.entries({ ...ESSENTIAL, ...OPTIONAL }).map(([service, usedFor]) => ({
    service,
    usedFor,
    essential: service in ESSENTIAL,
    present: ctx.get(service) !== undefined,
  }))
