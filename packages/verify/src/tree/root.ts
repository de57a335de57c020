import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { isWithin } from 'longloop/paths'
import { readContent } from './disk.ts'
import type { Git } from './git.ts'

/** What marks the top of a monorepo. */
const MARKERS = Object.entries({
  'pnpm-workspace.yaml': /^packages\b/m,
  'package.json': /"workspaces"\s*:/,
  'Cargo.toml': /^\[workspace[\].]/m,
  'pyproject.toml': /^\[tool\.uv\.workspace\]/m,
  'pom.xml': /<modules>/,
  'go.work': /^use\b/m,
  'settings.gradle': /\binclude\b/,
  'settings.gradle.kts': /\binclude\b/,
})

const isMonorepo = (folder: string) =>
  MARKERS.some(([name, mark]) => mark.test(readContent(join(folder, name), 'file')?.toString() ?? ''))

/** A home folder may be a repository of dotfiles, but it is no project's root. */
const holdsHome = (folder: string) => isWithin(folder, homedir())

export function findRoot(workspace: string, git: Git): { root: string; git: boolean } {
  const up = git(workspace, 'rev-parse', '--show-cdup')
  if (up !== undefined) {
    const root = resolve(workspace, up)
    if (root === workspace) return { root, git: true }
    const ignored = git(workspace, 'check-ignore', '-q', '.') !== undefined
    return { root: ignored || holdsHome(root) ? workspace : root, git: !ignored }
  }
  for (let folder = workspace; !holdsHome(folder) && folder !== dirname(folder); folder = dirname(folder))
    if (isMonorepo(folder)) return { root: folder, git: false }
  return { root: workspace, git: false }
}
