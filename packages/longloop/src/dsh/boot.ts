// DSH refuses to boot while any row waits for a service. LongLoop switches itself off instead, and says why.
import { setImmediate } from 'node:timers/promises'
import { failureOf } from '../util/errors.ts'
import { missingEssentials } from './features.ts'
import type { Context, Plugin } from './plugin.ts'

/** By the service that each provides, in the order in which they need each other. */
const ROWS = {
  longLoopCore: 'longloop',
  longLoopPolicy: 'longloop-governors',
  longLoopVerify: 'longloop-verify',
  longLoop: 'longloop-driver',
}

export const warn = (message: string) => void process.stderr.write(`${message}\n`)

/** The same row, which the host counts as started whether or not it can run. */
export const hostRow = <Config>(plugin: Plugin<Config>): Plugin<Config> => ({
  ...plugin,
  inject: [],
  apply(ctx, config) {
    ctx.inject(plugin.inject, async (scope) => {
      try {
        await plugin.apply(scope, config)
      } catch (error) {
        warn(`${plugin.name} failed to start: ${failureOf(error).message}`)
      }
    })
  },
})

/** False where the boot failed, which DSH then reports. Never await this inside a row's `apply`: the boot waits for that. */
export async function hasBooted(ctx: Context): Promise<boolean> {
  const loader = () => ctx.get('loader') as { await(): Promise<void> } | undefined
  await loader()?.await()
  // DSH checks its rows just after they have settled, and does not wait for what a `hostRow` starts.
  await setImmediate()
  return loader() !== undefined
}

/** Why there is no `longLoop` service, once every row has mounted. */
export function whyOff(ctx: Context): string {
  const lacking = missingEssentials(ctx)
  if (lacking.length > 0) return `this DSH has no ${lacking.join(', ')}. It needs DSH 0.1.0-rc.8 or later.`
  const [, row] = Object.entries(ROWS).find(([name]) => !ctx.get(name)) ?? []
  return `its row ${row} is disabled or did not start.`
}

export function warnIfOff(ctx: Context): void {
  hasBooted(ctx).then(
    (booted) => booted && !ctx.get('longLoop') && warn(`LongLoop is off: ${whyOff(ctx)}`),
    // The boot itself has failed, and the host reports that.
    () => {},
  )
}
