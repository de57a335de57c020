// For hosts where a preset is a row of the profile rather than a folder. The stand-in, which has to work
// with the bundle gone, is built from this file, so it imports no library.
import { hasBooted } from './boot.ts'
import type { Context } from './plugin.ts'

export const PRESET_ID = 'longloop'
export const STAND_IN = { id: 'longloop-stand-in', name: './longloop-stand-in.mjs' }

export interface PresetDefinition {
  name: string
  description: string
  plugins: object[]
}

interface Registry {
  register(definition: PresetDefinition & { id: string }): Promise<() => Promise<void>>
}

interface Loader {
  entries(): Iterable<{ options: { name?: string; config?: { id?: string; plugins?: object[] } } }>
}

export const hasRegistry = (ctx: Context) => 'register' in (ctx.get('agentPresets') as object)

function rowsOfPreset(ctx: Context, id: string): object[] | undefined {
  const rows = [...(ctx.get('loader') as Loader).entries()].map(({ options }) => options)
  return rows.find(({ name, config }) => name?.endsWith('/dsh-agent-preset') && config?.id === id)?.config
    ?.plugins
}

/** Registers the standard preset plus `plugins`, unless the user has a preset row of their own by our id. */
export async function registerPreset(ctx: Context, definition: PresetDefinition): Promise<void> {
  if (rowsOfPreset(ctx, PRESET_ID)) return
  const standard = rowsOfPreset(ctx, 'standard')
  if (!standard) throw new Error('this profile has no standard preset')
  const plugins = [...structuredClone(standard), ...definition.plugins]
  const registered = (ctx.get('agentPresets') as Registry).register({ ...definition, id: PRESET_ID, plugins })
  ctx.effect(() => async () => (await registered)())
  await registered
}

/** Such a host will not reopen a session whose preset is gone, so this keeps the id while LongLoop is not there. */
export function standInForPreset(ctx: Context): void {
  ctx.inject(['agentPresets'], async (scope) => {
    if (!(await hasBooted(scope)) || !hasRegistry(scope) || scope.get('longLoop')) return
    await registerPreset(scope, {
      name: 'LongLoop (off)',
      description: 'The standard preset, kept so that sessions made with LongLoop still open.',
      plugins: [],
    })
  })
}
