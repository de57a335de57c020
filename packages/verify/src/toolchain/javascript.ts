import { readPackageJson } from '../package-json.ts'
import { build, type Project, test, type ToolchainCommand } from './project.ts'

const LOCK_FILES = {
  pnpm: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
  yarn: ['yarn.lock'],
  bun: ['bun.lock', 'bun.lockb'],
  npm: ['package-lock.json', 'npm-shrinkwrap.json'],
}
const FOLDERS_UP = ['', '../', '../../', '../../../', '../../../../']
const DOES_NOTHING = /^\s*(echo\b[^&;|]*|true|:)?\s*((&&|;)?\s*exit \d+)?\s*$/
const NEVER_ENDS = /--watch(All)?(?![\w=-])/

/** A package of a monorepo has its lock file at the root. */
async function packageManager(project: Project): Promise<string> {
  for (const folder of FOLDERS_UP) {
    const declared = readPackageJson(await project.read(`${folder}package.json`)).packageManager
    const managers = Object.entries(LOCK_FILES)
    const found =
      managers.find(([name]) => declared.startsWith(`${name}@`)) ??
      managers.find(([, locks]) => locks.some((lock) => project.has(folder + lock)))
    if (found) return found[0]
  }
  return 'npm'
}

export async function javascript(project: Project): Promise<ToolchainCommand[]> {
  const { scripts } = readPackageJson(await project.read('package.json'))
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
  return [...(builder ? [build(run(builder))] : []), ...(tester ? [test(run(tester))] : [])]
}
