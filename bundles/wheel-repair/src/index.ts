// DSH's 0.2.1rc2 wheel holds the directory picker only inside the picker's backends. The workspace controller
// imports it too, cannot find it, and takes the web page down with it.
import { registerHooks, type ResolveHookSync } from 'node:module'

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const CONTROLLER = '@deepseek-ai/dsh-api-workspace-controller'

interface Context {
  loader: {
    entries(): Iterable<{ options: { name?: string } }>
    create(row: { name: string }): Promise<string>
    remove(id: string): void
  }
  effect(start: () => Promise<() => void>): Promise<unknown>
}

const resolve: ResolveHookSync = (specifier, context, next) => {
  try {
    return next(specifier, context)
  } catch (error) {
    if (specifier !== PICKER) throw error
    return next(specifier, { ...context, parentURL: next(`${PICKER}-browse`, context).url })
  }
}

export const inject = ['loader']

/** Mounts the controller that the patch has disabled. On a host that has no such row, it does nothing. */
export async function apply(ctx: Context): Promise<void> {
  if (![...ctx.loader.entries()].some(({ options }) => options.name === CONTROLLER)) return
  await ctx.effect(async () => {
    const hooks = registerHooks({ resolve })
    const row = await ctx.loader.create({ name: CONTROLLER })
    return () => {
      ctx.loader.remove(row)
      hooks.deregister()
    }
  })
}
