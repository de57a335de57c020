// DSH's 0.2.1rc2 wheel holds the directory picker only inside the picker's backends. The workspace controller
// imports it too, cannot find it, and takes the web page down with it.
import { registerHooks } from 'node:module'

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const CONTROLLER = '@deepseek-ai/dsh-api-workspace-controller'

interface Context {
  loader: { create(row: { name: string }): Promise<string>; remove(id: string): void }
  effect(start: () => Promise<() => void>): Promise<unknown>
}

export const inject = ['loader']

export async function apply(ctx: Context): Promise<void> {
  await ctx.effect(async () => {
    const hooks = registerHooks({
      resolve(specifier, context, next) {
        if (specifier !== PICKER) return next(specifier, context)
        return next(specifier, { ...context, parentURL: next(`${PICKER}-browse`, context).url })
      },
    })
    const row = await ctx.loader.create({ name: CONTROLLER })
    return () => {
      ctx.loader.remove(row)
      hooks.deregister()
    }
  })
}
