import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { isSeq, parse, parseDocument } from 'yaml'
import { failureOf } from '../util/index.ts'
import { warn } from './boot.ts'
import type { Context } from './plugin.ts'
import { writeFolder } from './preset-folder.ts'
import { hasRegistry, type PresetDefinition, registerPreset, STAND_IN } from './preset-registry.ts'

export interface Preset {
  /** The two YAML files of presets/longloop. */
  metadata: string
  rows: string
  /** The built module that calls `standInForPreset`. */
  standIn: URL
}

/** The host's files hold `!!js` expressions, which are its to evaluate. */
const YAML = { customTags: [{ tag: 'tag:yaml.org,2002:js', resolve: (source: string) => source }] }

const readIfPresent = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined)

/** Adds one row to the profile's patch, which is where such a host keeps the presets that people add. */
function leaveStandIn(ctx: Context, module: URL): void {
  const { dir, patchPath } = ctx.get('profileContext') as { dir: string; patchPath: string }
  const [path, source] = [join(dir, STAND_IN.name), readFileSync(module, 'utf8')]
  if (readIfPresent(path) !== source) writeFileAtomic.sync(path, source)

  const text = readIfPresent(patchPath) ?? '[]'
  if (text.includes(STAND_IN.id)) return
  const patch = parseDocument(text, YAML)
  if (!isSeq(patch.contents)) throw new Error(`${patchPath} is not a list`)
  const row = patch.createNode({ insert: [STAND_IN] })
  row.commentBefore = ' Keeps sessions made with LongLoop usable if dsh-longloop is removed.'
  patch.contents.flow = false
  patch.add(row)
  writeFileAtomic.sync(patchPath, patch.toString({ lineWidth: 0 }))
}

async function register(ctx: Context, { metadata, rows, standIn }: Preset): Promise<void> {
  const plugins = (parse(rows, YAML) as { id: string; name: string }[]).map(({ id, name }) => ({ id, name }))
  await registerPreset(ctx, { ...(parse(metadata) as Omit<PresetDefinition, 'plugins'>), plugins })
  leaveStandIn(ctx, standIn)
}

/** Offers the host's own standard preset plus our rows, on a host that has presets. */
export function installPreset(ctx: Context, preset: Preset): void {
  // A preset mounts once, and our rows are off unless `longLoop` is up by then.
  ctx.inject(['agentPresets', 'longLoop'], async (scope) => {
    try {
      await (hasRegistry(scope) ? register : writeFolder)(scope, preset)
    } catch (error) {
      warn(`LongLoop could not install its preset: ${failureOf(error).message}`)
    }
  })
}
