import type { Host, Session } from '../host.ts'
import { listen } from './listen.ts'
import type { Context } from './plugin.ts'
import { sessionOf } from './session.ts'
import { type Agent, service } from './shapes.ts'

/** The host services that every profile must have. */
export const HOST_SERVICES = ['agents', 'sessions', 'tools', 'systemPrompt']

export function hostOf(ctx: Context): Host {
  const sessions = new WeakMap<Agent, Session>()
  function wrap(agent: Agent): Session {
    const session = sessions.get(agent) ?? sessionOf(ctx, agent)
    sessions.set(agent, session)
    return session
  }
  return {
    session(id) {
      const agent = service(ctx, 'agents').get(id)
      return agent && wrap(agent)
    },
    sessions: () => service(ctx, 'agents').list().map(wrap),
    listen: (listener) => listen({ ctx, listener, wrap }),
    projectVariables: () =>
      Object.keys(process.env).filter(
        (name) => service(ctx, 'launchEnvironment')?.get(name)?.source === 'project-env',
      ),
  }
}
