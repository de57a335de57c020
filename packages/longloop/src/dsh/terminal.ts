import { randomUUID } from 'node:crypto'
import { defaultModel } from './models.ts'
import type { Context } from './plugin.ts'
import { type Selection, service } from './shapes.ts'

export interface TerminalSession {
  id: string
  /** Resolves once the session's log is on disk. */
  flush(): Promise<unknown>
}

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
