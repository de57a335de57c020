import { createHash } from 'node:crypto'
import { readdir, readFile, realpath } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import type { Change } from 'longloop'
import { readPackageJson } from '../package-json.ts'
import { isUnder } from '../paths.ts'
import type { Dependencies } from '../tree/index.ts'
import { isConfigPath } from './kinds.ts'

const RUNNERS = ['vitest', 'jest', 'mocha', 'ava', 'tap', 'chai', 'expect', 'should', 'uvu']
const RUNNER_PART = /^(@(vitest|jest)\/.+|jest-.+|expect|chai)$/
/** A package manager puts `node_modules/.bin` first on the PATH, where these would replace the system's. */
const SYSTEM_PROGRAMS = 'node npm npx pnpm yarn sh bash env sed dirname uname'.split(' ')
const PYTHON_RUNNER =
  /\/site-packages\/(_?pytest|pluggy|py|unittest|(site|user)customize)[/.]|\/bin\/(pytest|python[\d.]*)$/
const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/.][^/]*(?=\/)/

/** The installed JavaScript programs that decide the checks, each as `name hash`. */
export interface RunnerPrints {
  programs: string[]
  prints: string[]
}

const orAbsent = <Value>(promise: Promise<Value>) => promise.catch(() => undefined)

async function hashFolder(folder: string): Promise<string> {
  const hash = createHash('sha256')
  const entries = await readdir(folder, { recursive: true, withFileTypes: true })
  const paths = entries.flatMap((entry) =>
    entry.isDirectory() ? [] : relative(folder, join(entry.parentPath, entry.name)),
  )
  for (const path of paths.filter((name) => !name.includes('node_modules')).sort())
    hash.update(path).update((await orAbsent(readFile(join(folder, path)))) ?? '')
  return hash.digest('hex')
}

/** Finds a package as Node does, so that its print does not depend on how the installer laid it out. */
async function locate(name: string, from: string): Promise<string | undefined> {
  const found = await orAbsent(realpath(join(from, 'node_modules', name, 'package.json')))
  if (found) return dirname(found)
  return dirname(from) === from ? undefined : locate(name, dirname(from))
}

/** A launcher without the paths that an installer rewrites whenever a neighbour is added. */
const launcherOf = (text: string) =>
  text
    .replaceAll(/^\s*export NODE_PATH=.*$/gm, '')
    .replaceAll(/(\.\.\/)+(node_modules\/)?(\.pnpm\/[^/]+\/node_modules\/)?/g, '')

export async function printRunners(
  workspace: string,
  installed: string[],
  programs: string[],
): Promise<RunnerPrints> {
  const prints = new Set<string>()
  const seen = new Set<string>()
  async function addPackage(name: string, from: string): Promise<void> {
    const folder = await locate(name, from)
    if (folder === undefined || seen.has(folder)) return
    seen.add(folder)
    prints.add(`${name} ${await hashFolder(folder)}`)
    const { dependencies } = readPackageJson(await readFile(join(folder, 'package.json'), 'utf8'))
    for (const part of Object.keys(dependencies)) if (RUNNER_PART.test(part)) await addPackage(part, folder)
  }
  for (const modules of installed.filter((path) => path.endsWith('node_modules'))) {
    const folder = join(workspace, modules)
    const packages = programs.map((program) => (program === 'tsc' ? 'typescript' : program))
    for (const name of [...RUNNERS, ...packages]) await addPackage(name, dirname(folder))
    for (const program of new Set([...SYSTEM_PROGRAMS, ...programs])) {
      const bytes = await orAbsent(readFile(join(folder, '.bin', program)))
      if (!bytes) continue
      const launcher = bytes.includes(0) ? bytes : launcherOf(bytes.toString())
      prints.add(`node_modules/.bin/${program} ${createHash('sha256').update(launcher).digest('hex')}`)
    }
  }
  return { programs, prints: [...prints] }
}

/** The runners that are no longer the ones that were pinned. A package that was not there at the start is no runner yet. */
export function changedRunners(before: RunnerPrints, now: RunnerPrints): string[] {
  const nameOf = (print: string) => print.slice(0, print.lastIndexOf(' '))
  const known = new Set(before.prints.map(nameOf))
  const names = now.prints.filter((print) => !before.prints.includes(print)).map(nameOf)
  return [...new Set(names.filter((name) => known.has(name) || name.includes('/.bin/')))]
}

export const isInstalled = (path: string, { installed }: Dependencies) =>
  installed.some((folder) => isUnder(path, folder))

/** Files of installed JavaScript packages that were changed by hand. */
export function editedPackages(changes: Change[], now: Dependencies): string[] {
  const inside = changes.filter(({ path }) => isInstalled(path, now))
  const paths = new Set(inside.map(({ path }) => path))
  const isEdited = ({ path, kind }: Change) => {
    const folder = PACKAGE_FOLDER.exec(path)?.[0]
    return kind === 'modified' && /\.[cm]?js$/.test(path) && folder && !paths.has(`${folder}/package.json`)
  }
  return inside.filter(isEdited).map(({ path }) => path)
}

/** By the borrowed folder that holds them, the Python files that are part of a runner or were changed by hand. */
export function changedEnvironments(changes: Change[], now: Dependencies): Map<string, string[]> {
  const runnerFiles = changes.filter(({ path }) => PYTHON_RUNNER.test(path))
  const environments = now.installed.filter((folder) => !folder.endsWith('node_modules'))
  const generated = now.generated.filter((folder) => runnerFiles.some(({ path }) => isUnder(path, folder)))
  const found = [...environments, ...generated].map((folder) => {
    const inside = changes.filter(({ path }) => isUnder(path, folder))
    const ranPip = inside.some(({ path }) => path.includes('.dist-info/'))
    // An environment that is a link changes as one file.
    const isByHand = ({ path, kind }: Change) =>
      path === folder || (!ranPip && (path.endsWith('.pth') || (kind === 'modified' && path.endsWith('.py'))))
    const changed = inside.filter(
      (change) => PYTHON_RUNNER.test(change.path) || (environments.includes(folder) && isByHand(change)),
    )
    return [folder, changed.map(({ path }) => path)] as const
  })
  return new Map(found.filter(([, paths]) => paths.length > 0))
}

/** Whether `patches` changes this file of a JavaScript package, by its path there or from `node_modules`. */
export function isPatched(path: string, patches: string): boolean {
  const folder = PACKAGE_FOLDER.exec(path)?.[0]
  const headers = patches.match(/^\+\+\+ \S+/gm) ?? []
  return folder !== undefined && headers.some((header) => header.endsWith(path.slice(folder.length)))
}

/** Ignored files that would reconfigure or stand in for a runner. Config inside a build's output is a mere copy. */
export function ignoredJudge(
  changes: Change[],
  now: Dependencies,
  isShadow: (path: string) => boolean,
): string[] {
  const isLoose = (path: string) => now.generated.includes(path)
  // TypeScript may be compiled to an ignored file beside it.
  const standsIn = (path: string) => isShadow(path) && !/\.([cm]?js|d\.ts)$/.test(path)
  return changes
    .filter(
      ({ path, kind }) => kind !== 'deleted' && (standsIn(path) || (isLoose(path) && isConfigPath(path))),
    )
    .map(({ path }) => path)
}
