import type { Digest } from 'longloop/schema'
import { z } from 'zod'
import { readText } from './project.ts'
import type { Tree } from './tree/index.ts'

// Projects keep lists of comments among their scripts.
const Strings = z.record(z.string(), z.string().catch('')).catch({})
const PackageJson = z.object({
  scripts: Strings,
  dependencies: Strings,
  packageManager: z.string().catch(''),
  main: z.string().optional().catch(undefined),
  bin: z.union([z.string().transform((path) => ({ path })), Strings]),
})

/** A manifest that is missing or malformed reads as an empty one. */
export function readPackageJson(text = '{}'): z.infer<typeof PackageJson> {
  try {
    return PackageJson.parse({ bin: {}, ...JSON.parse(text.replace(/^\uFEFF/, '')) })
  } catch {
    return PackageJson.parse({ bin: {} })
  }
}

export const readScripts = async (tree: Tree, snapshot: Digest) =>
  readPackageJson(await readText(tree, snapshot, 'package.json')).scripts
