import { AsyncLocalStorage } from 'node:async_hooks'
import type { Child, ChildRequest, Session } from '../host.ts'
import { LongLoopError } from '../util/errors.ts'
import type { Context } from './plugin.ts'
import { type Agent, service } from './shapes.ts'

// A child takes its first step before `start` resolves, so it is recognised as it is created.
const starting = new AsyncLocalStorage<{ request?: ChildRequest }>()

/** Hands a new session to the `startChild` call that made it. Returns false if none did. */
export function claimChild(session: Session): boolean {
  const slot = starting.getStore()
  const request = slot?.request
  if (!slot || !request) return false
  // The child's own children are created in this same async context.
  slot.request = undefined
  request.onCreated(session)
  return true
}

export async function startChild(ctx: Context, parent: Agent, request: ChildRequest): Promise<Child> {
  const subagents = service(ctx, 'subagents')
  if (!subagents) throw new LongLoopError('host', 'This DSH profile cannot start subagents.')
  // The host throws on a filter that names a tool it does not have.
  const known = (names: string[]) => names.filter((name) => service(ctx, 'tools').get(name, parent))
  const { label, prompt, tools, answer, signal } = request
  const child = await starting.run({ request }, () =>
    subagents.start('spawn', {
      parent,
      label,
      signal,
      prompt: [{ type: 'text', text: prompt }],
      toolFilter: 'allow' in tools ? { allow: known(tools.allow) } : { deny: known(tools.deny) },
      ...(answer && { outputSchema: answer }),
    }),
  )
  return { result: child.result.then(({ structured }) => structured), dispose: () => child.dispose() }
}
