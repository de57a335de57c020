import { readdirSync, readFileSync } from 'node:fs'
import { relative } from 'node:path'
import { isWithin } from 'longloop/paths'
import { LIMITS } from 'longloop/util'
import { ifPresent, readContent } from './disk.ts'
import { excludeFiles, gitFor, trackedFiles } from './git.ts'
import { childOf, foldersAbove, slashed } from './paths.ts'
import { findRoot } from './root.ts'
import { isEnvironment, type PinnedScope, Rules, rulesFrom } from './rules.ts'
import { tooManyFiles } from './scan.ts'
import { looksSecret } from './secrets.ts'
import type { Place } from './types.ts'

/** Surveys the project by name alone, so that one past the limit is refused before any file is read. */
export function pinScope({ workspace, home, store }: Place, ignoredFolderFiles: number): PinnedScope {
  const git = gitFor(workspace)
  const { root, git: hasGit } = findRoot(workspace, git)
  const tracked = new Set(hasGit ? trackedFiles(git, root) : [])
  if (tracked.size > LIMITS.files) throw tooManyFiles(root)
  const trackedFolders = new Set<string>()
  for (const path of tracked) for (const folder of foldersAbove(path)) trackedFolders.add(folder)

  const pathOf = (folder: string) => slashed(relative(root, folder))
  const scope: PinnedScope = {
    workspace: pathOf(workspace),
    git: hasGit,
    ignore: [],
    forced: [],
    environments: [],
    quarantined: [],
    own: [home, store].filter((folder) => isWithin(root, folder)).map(pathOf),
  }
  const rules = new Rules(root, scope)
  const excludes = hasGit ? excludeFiles(git, root).map((file) => readFileSync(file, 'utf8')) : []
  const list = (folder: string) =>
    ifPresent(() => readdirSync(`${root}/${folder}`, { withFileTypes: true })) ?? []
  const isInstalled = (path: string, name: string) =>
    name === 'node_modules' || isEnvironment(`${root}/${path}`)
  let files = 0

  function pinIgnoreRules(folder: string): void {
    const own = readContent(`${root}/${folder}/.gitignore`, 'file')?.toString() ?? ''
    const lines = [...(folder ? [] : excludes), own].flatMap((text) => rulesFrom(folder, text))
    if (lines.length === 0) return
    scope.ignore.push([folder, lines])
    rules.add(folder, lines)
  }

  /** A folder past the budget never enters a room, so the rest of it need not be searched. */
  function findSecrets(folder: string, budget: { files: number }): void {
    for (const entry of list(folder)) {
      const path = childOf(folder, entry.name)
      if (budget.files < 0) return
      if (rules.isBarred(path, entry.name) || rules.isCache(path, entry.name)) continue
      if (!entry.isDirectory()) {
        budget.files--
        if (looksSecret(root, path, entry.name)) scope.quarantined.push(path)
      } else if (!isInstalled(path, entry.name)) findSecrets(path, budget)
    }
  }

  function survey(folder: string): void {
    const entries = list(folder)
    if (!folder || entries.some(({ name }) => name === '.gitignore')) pinIgnoreRules(folder)
    const roleOf = rules.in(folder)
    for (const entry of entries) {
      const [path, isFolder] = [childOf(folder, entry.name), entry.isDirectory()]
      if (rules.isBarred(path, entry.name)) continue
      const role = roleOf({ name: entry.name, isFolder })
      if (!isFolder) {
        if (role === 'source' && ++files > LIMITS.files) throw tooManyFiles(root)
        if (!tracked.has(path) && looksSecret(root, path, entry.name)) scope.quarantined.push(path)
      } else if (trackedFolders.has(path)) {
        if (role !== 'source') forced.add(path)
        survey(path)
      } else if (isInstalled(path, entry.name)) {
        if (entry.name !== 'node_modules') scope.environments.push(path)
      } else if (role === 'source') survey(path)
      else if (role === 'outside') findSecrets(path, { files: ignoredFolderFiles })
      if (!isFolder && role !== 'source' && tracked.has(path)) forced.add(path)
    }
  }

  const forced = new Set<string>()
  survey('')
  return { ...scope, forced: [...forced].sort(), quarantined: scope.quarantined.sort() }
}
