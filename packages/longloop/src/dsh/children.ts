import { AsyncLocalStorage } from 'node:async_hooks'
import { addAbortListener } from 'node:events'
import type { Child, ChildRequest, Session } from '../host.ts'
import { LongLoopError } from '../util/errors.ts'
import { inheritModel } from './models.ts'
import type { Context } from './plugin.ts'
import { type Agent, service, type Subagent } from './shapes.ts'

const ANSWER_TOOL = 'structured_output'

interface Assembly {
  tools: { name: string }[]
}

// A child takes its first step before `start` resolves, so it is recognised as it is created.
const starting = new AsyncLocalStorage<{ claim?: (agent: Agent, session: Session) => void }>()

/** Hands a new session to the `startChild` call that made it. Returns false if none did. */
export function claimChild(agent: Agent, session: Session): boolean {
  const slot = starting.getStore()
  const claim = slot?.claim
  if (!slot || !claim) return false
  // The child's own children are created in this same async context.
  slot.claim = undefined
  claim(agent, session)
  return true
}

/** An activation heeds its signal only while it starts. */
function endingOnAbort(child: Subagent, signal: AbortSignal): Subagent {
  // Whoever awaits `dispose` afterwards hears of a failure.
  const watch = addAbortListener(signal, () => void child.dispose().catch(() => {}))
  return { result: child.result.finally(() => watch[Symbol.dispose]()), dispose: () => child.dispose() }
}

/** An activation ignores a `toolFilter` without a word. */
function filterTools({ ctx }: Agent, filter: ChildRequest['tools']): void {
  service(ctx, 'tools').restrict(filter)
  if (!('allow' in filter)) return
  // A restriction spares the tools that plugins give to each agent, such as `subagent`.
  ctx.on('system-prompt/assemble', async (_: unknown, __: unknown, next: () => Promise<Assembly>) => {
    const assembly = await next()
    const tools = assembly.tools.filter(({ name }) => name === ANSWER_TOOL || filter.allow.includes(name))
    return { ...assembly, tools }
  })
}

export async function startChild(ctx: Context, parent: Agent, request: ChildRequest): Promise<Child> {
  const subagents = service(ctx, 'subagents')
  if (!subagents) throw new LongLoopError('host', 'This DSH profile cannot start subagents.')
  // The host throws on a filter that names a tool it does not have.
  const known = (names: string[]) => names.filter((name) => service(ctx, 'tools').get(name, parent))
  const { label, prompt, tools, answer, signal } = request
  const toolFilter = 'allow' in tools ? { allow: known(tools.allow) } : { deny: known(tools.deny) }
  const task = {
    parent,
    prompt: [{ type: 'text', text: prompt }],
    ...(answer && { outputSchema: answer }),
  }
  function claim(agent: Agent, session: Session): void {
    if (subagents && 'startActivation' in subagents) filterTools(agent, toolFilter)
    inheritModel(agent, parent)
    request.onCreated(session)
  }
  const child = await starting.run({ claim }, async () => {
    if (!('startActivation' in subagents))
      return subagents.start('spawn', { ...task, toolFilter, label, signal })
    // Later releases read the task from the spec itself.
    const spec = { ...task, request: task, provider: 'spawn', delivery: 'caller', label, signal }
    return endingOnAbort(await subagents.startActivation(spec), signal)
  })
  return { result: child.result.then(({ structured }) => structured), dispose: () => child.dispose() }
}
