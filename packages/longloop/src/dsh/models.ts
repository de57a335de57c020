import type { ModelRoute } from '../schema/index.ts'
import type { Context } from './plugin.ts'
import type { Agent, Selection } from './shapes.ts'

export const defaultModel = (ctx: Context) =>
  (ctx.get('agentDefaultModel') as { currentSelection(): Selection }).currentSelection()

/** What each agent last ran on by its own choice, and the model that a rung then sent it to. */
const choices = new WeakMap<Agent, { own: Selection; routedTo?: string }>()
const parents = new WeakMap<Agent, Agent>()

/** The host would give a child the model that its parent was created with, whatever was picked since. */
export const inheritModel = (child: Agent, parent: Agent) => parents.set(child, parent)

function switched<Config extends Selection>(config: Config, { provider, model, reasoningEffort }: Selection) {
  const { reasoningEffort: _, ...rest } = config
  return { ...rest, provider, model, ...(reasoningEffort !== undefined && { reasoningEffort }) }
}

function ownChoice(ctx: Context, agent: Agent, config: Selection): Selection {
  const last = choices.get(agent)
  // The host takes the model of the last request for the session's choice.
  if (last?.routedTo === config.model) return switched(config, last.own)
  const parent = parents.get(agent)
  if (!parent || config.model !== parent.options?.model) return config
  return switched(
    config,
    choices.get(parent)?.own ?? parent.session.requestHeader?.()?.config ?? defaultModel(ctx),
  )
}

export function routeRequests(ctx: Context, routeOf: (agent: Agent) => ModelRoute | undefined): void {
  ctx.on(
    'agent/request',
    async ({ agent }: { agent: Agent }, next: () => Promise<Selection>) => {
      const own = ownChoice(ctx, agent, await next())
      const route = routeOf(agent)
      choices.set(agent, { own, routedTo: route?.model })
      return route ? { ...own, ...route } : own
    },
    { prepend: true },
  )
}
