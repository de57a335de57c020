import { z } from 'zod'
import { build, type Project, test, type ToolchainCommand } from './project.ts'

const Manifest = z.object({
  scripts: z.record(z.string(), z.string().catch('')).catch({}),
  packageManager: z.string().catch(''),
})

const LOCK_FILES = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
}
const FOLDERS_UP = ['', '../', '../../', '../../../', '../../../../']
const DOES_NOTHING = /^\s*(echo\b[^&;|]*|true|:)?\s*((&&|;)?\s*exit \d+)?\s*$/
const NEVER_ENDS = /--watch(All)?(?![\w=-])/

async function readManifest(project: Project, path: string): Promise<z.infer<typeof Manifest>> {
  try {
    return Manifest.parse(JSON.parse(await project.read(path)))
  } catch {
    // Mending the manifest may be what the Run is for.
    return Manifest.parse({})
  }
}

/** A package of a monorepo has its lock file at the root. */
async function packageManager(project: Project): Promise<string> {
  for (const folder of FOLDERS_UP) {
    const declared = (await readManifest(project, `${folder}package.json`)).packageManager
    const managers = Object.entries(LOCK_FILES)
    const found =
      managers.find(([name]) => declared.startsWith(`${name}@`)) ??
      managers.find(([, locks]) => locks.some((lock) => project.has(folder + lock)))
    if (found) return found[0]
  }
  return 'npm'
}

export async function javascript(project: Project): Promise<ToolchainCommand[]> {
  const { scripts } = await readManifest(project, 'package.json')
  const manager = await packageManager(project)
  const usable = (name: string) =>
    !DOES_NOTHING.test(scripts[name] ?? '') && !NEVER_ENDS.test(scripts[name] ?? '')
  // `bun test` is Bun's own runner, not the script.
  const run = (name: string) =>
    name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`
  const [builder, tester] = [
    ['build'].find(usable),
    ['test', 'test:ci', 'test:run', 'test:unit'].find(usable),
  ]
  return [
    ...(builder ? [build('package.json', run(builder))] : []),
    ...(tester ? [test('package.json', run(tester))] : []),
  ]
}
