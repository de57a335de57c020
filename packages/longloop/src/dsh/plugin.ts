import type { z } from 'zod'
import type { Control } from '../control.ts'
import type { Host } from '../host.ts'
import type { Policy } from '../schema/index.ts'
import type { Store } from '../store/index.ts'

/** The services that LongLoop's rows provide to each other. Each package adds its own. */
export interface Services {
  longLoop: Control
  longLoopCore: { store: Store; host: Host }
  longLoopPolicy: Policy
}

type Dispose = () => unknown

/** The part of a Cordis context that LongLoop uses. Outside this folder, only pass it along. */
export interface Context {
  get(name: string): unknown
  provide(name: string, value: unknown): unknown
  inject(names: string[], start: (ctx: Context) => unknown): unknown
  on(event: string, listener: (...args: never[]) => unknown, options?: { prepend: boolean }): Dispose
  effect(start: () => Dispose): unknown
}

export interface Plugin<Config> {
  name: string
  /** The row starts once these services, ours or the host's, are up. */
  inject: string[]
  Config?: z.ZodType<Config>
  apply(ctx: Context, config: Config): void | Promise<void>
}

/** A row's default export. Give `Config` a `.prefault({})`: a row without config passes `undefined`. */
export const definePlugin = <Config>(plugin: Plugin<Config>): Plugin<Config> => plugin

export const use = <Name extends keyof Services>(ctx: Context, name: Name) => ctx.get(name) as Services[Name]

export function provide<Name extends keyof Services>(
  ctx: Context,
  name: Name,
  service: Services[Name],
): void {
  ctx.provide(name, service)
}

/** The host awaits `dispose` when the row is unloaded. */
export function onUnload(ctx: Context, dispose: Dispose): void {
  ctx.effect(() => dispose)
}
