import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { systemProgram } from './paths.ts'

/** Asks git a question that changes nothing. Undefined for a no, outside a repository, and without git. */
export type Git = (cwd: string, ...args: string[]) => string | undefined

export function gitFor(workspace: string): Git {
  const program = systemProgram('git', workspace)
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name)),
  )
  // The worker can edit .git/config, and git would run a monitor named there with LongLoop's rights.
  const options = ['--no-optional-locks', '-c', 'core.fsmonitor=false', '-c', 'safe.directory=*']
  return (cwd, ...args) => {
    if (!program) return undefined
    const { status, stdout } = spawnSync(program, [...options, ...args], {
      cwd,
      env,
      encoding: 'utf8',
      maxBuffer: Infinity,
      timeout: 60_000,
    })
    return status === 0 ? stdout.replace(/\n$/, '') : undefined
  }
}

export const trackedFiles = (git: Git, folder: string): string[] =>
  (git(folder, 'ls-files', '-z', '--recurse-submodules') ?? '').split('\0').filter(Boolean)

/** The files of ignore rules that git reads besides each `.gitignore`, weakest first. */
export function excludeFiles(git: Git, root: string): string[] {
  const personal =
    git(root, 'config', '--path', 'core.excludesFile') ??
    join(process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'git/ignore')
  const local = git(root, 'rev-parse', '--git-path', 'info/exclude') ?? '.git/info/exclude'
  return [personal, local].map((file) => resolve(root, file)).filter((file) => existsSync(file))
}
