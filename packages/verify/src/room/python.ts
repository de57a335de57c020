import { existsSync, globSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { isWithin } from 'longloop/paths'
import { readContent } from '../tree/disk.ts'
import { isEnvironment } from '../tree/rules.ts'
import type { Plan } from './plan.ts'
import type { Relocation } from './relocate.ts'

const EDITABLES = '{lib/python*,Lib}/site-packages/{*.pth,__editable__*.py}'
/** A line of a `.pth` file, or a package's place in the table that setuptools writes. */
const IMPORTED_FROM = /^(?<folder>\/.*?)\r?$|'\w+': '(?<package>\/[^']+)'/gm

/** Where the Pythons that a check can find are installed. */
function prefixesOf({ PATH = '', VIRTUAL_ENV = '', CONDA_PREFIX = '' }: Record<string, string>): string[] {
  const folders = PATH.split(delimiter)
  const managed = folders.filter((folder) => folder.endsWith('/shims')).map(dirname)
  return [
    ...[VIRTUAL_ENV, CONDA_PREFIX].filter(Boolean),
    ...folders.filter((folder) => existsSync(join(folder, 'python3'))).map(dirname),
    ...managed.flatMap((cwd) => globSync('versions/*', { cwd }).map((path) => join(cwd, path))),
  ]
}

/** The copy's counterparts of the live folders that a Python outside the project imports from. */
function editableFolders(env: Record<string, string>, relocation: Relocation): string[] {
  const folders = prefixesOf(env)
    .filter((prefix) => !isWithin(relocation.seenAt, prefix))
    .flatMap((cwd) => globSync(EDITABLES, { cwd }).map((path) => join(cwd, path)))
    .flatMap((file) => [...(readContent(file, 'file')?.toString() ?? '').matchAll(IMPORTED_FROM)])
    .map(({ groups }) => groups?.folder ?? dirname(groups?.package ?? ''))
    .map((folder) => relocation.path(folder))
  return [...new Set(folders)].filter((folder) => isWithin(relocation.seenAt, folder))
}

/** Keeps Python from importing the live tree, or bytecode that no fingerprint covers. */
export function pythonVariables(
  plan: Plan,
  env: Record<string, string>,
  relocation: Relocation,
): Record<string, string> {
  const variables: Record<string, string> = {}
  const environments = plan.installed.filter((path) => isEnvironment(join(plan.root, path)))
  // uv would install the project again, which needs the network.
  if (environments.length > 0) variables.UV_NO_SYNC = '1'
  if (environments.some((path) => plan.borrowed.get(path) === 'mounted'))
    variables.PYTHONPYCACHEPREFIX = '/tmp/pycache'
  const editable = relocation.moves ? editableFolders(env, relocation) : []
  if (editable.length > 0)
    variables.PYTHONPATH = [env.PYTHONPATH, ...editable].filter(Boolean).join(delimiter)
  return variables
}
