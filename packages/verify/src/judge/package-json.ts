import { z } from 'zod'

const Strings = z.record(z.string(), z.string()).catch({})
const PackageJson = z.object({
  scripts: Strings,
  dependencies: Strings,
  main: z.string().optional().catch(undefined),
  bin: z.union([z.string().transform((path) => ({ path })), Strings]),
})

/** A manifest that is missing or malformed reads as an empty one. */
export function readPackageJson(text = '{}'): z.infer<typeof PackageJson> {
  try {
    return PackageJson.parse({ bin: {}, ...JSON.parse(text.replace(/^\uFEFF/, '')) })
  } catch {
    return { scripts: {}, dependencies: {}, bin: {} }
  }
}
