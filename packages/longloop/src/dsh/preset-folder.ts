// For hosts where a preset is a folder under the DSH home.
import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import type { Context } from './plugin.ts'
import { PRESET_ID } from './preset-registry.ts'

interface PresetFolders {
  roots: readonly { path: string; trust: string }[]
  read(id: string): Promise<string>
}

/** `text` under a first line that vouches for it, so that one atomic write carries both. */
function seal(text: string): string {
  const digest = createHash('sha256').update(text).digest('hex').slice(0, 16)
  return `# LongLoop keeps this file up to date until you edit it. Delete it to start afresh. (${digest})\n${text}`
}

const isEdited = (file: string) => file !== seal(file.slice(file.indexOf('\n') + 1))

function writeUnlessEdited(path: string, text: string): void {
  const current = existsSync(path) ? readFileSync(path, 'utf8') : undefined
  if (current === undefined || (current !== seal(text) && !isEdited(current))) {
    writeFileAtomic.sync(path, seal(text))
  }
}

export async function writeFolder(
  ctx: Context,
  { metadata, rows }: { metadata: string; rows: string },
): Promise<void> {
  const presets = ctx.get('agentPresets') as PresetFolders
  const root = presets.roots.find(({ trust }) => trust === 'user')
  if (!root) throw new Error('this profile has no folder for presets')
  const standard = await presets.read('standard')
  const folder = join(root.path, PRESET_ID)
  mkdirSync(folder, { recursive: true })
  writeUnlessEdited(join(folder, 'preset.yml'), metadata)
  writeUnlessEdited(join(folder, 'agent.cordis.yml'), `${standard}\n${rows}`)
}
