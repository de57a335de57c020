import { randomUUID } from 'node:crypto'
import type { Context } from './plugin.ts'
import { service } from './shapes.ts'

interface Selection {
  provider: string
  model: string
  reasoningEffort?: string
}

export interface TerminalSession {
  id: string
  /** Resolves once the session's log is on disk. */
  flush(): Promise<unknown>
}

export const defaultModel = (ctx: Context) =>
  (ctx.get('agentDefaultModel') as { currentSelection(): Selection }).currentSelection()

/** A new session on the user's default model. An old one is never reopened: a web host may hold it. */
export async function openSession(ctx: Context, workspace: string): Promise<TerminalSession> {
  const { provider, model, reasoningEffort } = defaultModel(ctx)
  const { agent } = await service(ctx, 'agents').create({
    sessionId: `session-${randomUUID()}`,
    meta: { cwd: workspace },
    agentOptions: { provider, model },
    setup(agentCtx) {
      if (reasoningEffort === undefined) return
      agentCtx.on('agent/request', async (_: unknown, next: () => Promise<Selection>) => {
        const request = await next()
        return request.model === model ? { ...request, reasoningEffort } : request
      })
    },
  })
  return { id: agent.session.id, flush: () => service(ctx, 'sessions').flush(agent.session) }
}

/** Ends the host in good order. */
export function exitHost(ctx: Context): void {
  ;(ctx.get('appExit') as (code: number) => void)(0)
}
