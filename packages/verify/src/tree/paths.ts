import { accessSync, constants } from 'node:fs'
import { delimiter, isAbsolute, join, posix, sep } from 'node:path'
import { isWithin } from 'longloop/paths'
import { LongLoopError } from 'longloop/util'

/** Inside this folder a path is given from the project's root, which is `''`. */
export const childOf = (folder: string, name: string) => (folder ? `${folder}/${name}` : name)

export const slashed = (path: string) => path.split(sep).join('/')

export const leadsOut = (path: string) => path === '..' || path.startsWith('../') || isAbsolute(path)

/** `workspace` is itself a path from the root. */
export function fromRoot(workspace: string, path: string): string {
  const joined = posix.join(workspace, slashed(path)).replace(/\/$/, '')
  if (isAbsolute(path) || leadsOut(joined))
    throw new LongLoopError('bad-input', `${path} is outside the project.`)
  return joined === '.' ? '' : joined
}

export const fromWorkspace = (workspace: string, path: string) =>
  workspace ? posix.relative(`/${workspace}`, `/${path}`) : path

/** The folders above `path`, nearest first, without the root. */
export function* foldersAbove(path: string): Generator<string> {
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1))
    yield path.slice(0, end)
}

/** Where to look for a program that LongLoop runs with its own rights: never where the worker could have put one. */
export const systemFolders = (workspace?: string) =>
  ['/usr/bin', '/bin', ...(process.env.PATH ?? '').split(delimiter)]
    .filter((folder) => isAbsolute(folder) && !folder.includes('node_modules'))
    .filter((folder) => workspace === undefined || !isWithin(workspace, folder))

export function systemProgram(name: string, workspace?: string): string | undefined {
  return systemFolders(workspace)
    .map((folder) => join(folder, process.platform === 'win32' ? `${name}.exe` : name))
    .find((program) => {
      try {
        accessSync(program, constants.X_OK)
        return true
      } catch {
        return false
      }
    })
}
