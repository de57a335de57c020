import type { Context } from './plugin.ts'
import type { HostServices } from './shapes.ts'

export interface Feature {
  /** A service's name, or `service.method`. */
  service: string
  usedFor: string
  /** No Run can start without it. */
  essential: boolean
  present: boolean
}

const ESSENTIAL = {
  'agents.get': 'rounds',
  'agents.list': 'rounds',
  'sessions.flush': 'rounds',
  'tools.get': 'the run_* tools',
  'tools.register': 'the run_* tools',
  'tools.guard': 'budgets and frozen paths',
  'systemPrompt.section': 'the contract',
  'systemPrompt.variable': 'the contract',
}

const OPTIONAL: Partial<Record<keyof HostServices, string>> = {
  subagents: 'fresh rounds, the evaluator, diagnosis and the gap audit',
  jobs: 'waiting on background jobs',
  compaction: 'compacting between rounds',
  sandbox: 'the portable clean room',
}

function has(ctx: Context, feature: string): boolean {
  const [name = '', method] = feature.split('.')
  const found = ctx.get(name) as Record<string, unknown> | undefined
  return (method ? found?.[method] : found) !== undefined
}

/** The host services that LongLoop uses, and whether this profile has each. */
export const featuresOf = (ctx: Context): Feature[] =>
  Object.entries({ ...ESSENTIAL, ...OPTIONAL }).map(([service, usedFor]) => ({
    service,
    usedFor,
    essential: service in ESSENTIAL,
    present: has(ctx, service),
  }))

export const missingEssentials = (ctx: Context) => Object.keys(ESSENTIAL).filter((name) => !has(ctx, name))
