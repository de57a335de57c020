import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Change } from 'longloop'
import type { Finding } from 'longloop/schema'
import { isInstalled } from '../judge/installed.ts'
import { matcherOf } from '../paths.ts'
import { failure, MAX_FINDINGS } from './finding.ts'
import type { Gate } from './gate.ts'

export async function hashSecrets(workspace: string, paths: string[]): Promise<Record<string, string>> {
  const hashOf = (path: string) => readFile(join(workspace, path)).then((bytes) => hash('sha256', bytes))
  return Object.fromEntries(
    await Promise.all(
      paths.map(async (path) => [path, await hashOf(path).catch(() => 'unreadable')] as const),
    ),
  )
}

/** `untracked` are the changes among installed and ignored files, of which only those that were there can be frozen. */
export async function frozenFindings(gate: Gate, changes: Change[], untracked: Change[]): Promise<Finding[]> {
  const isFrozen = matcherOf(gate.contract.freeze)
  const { secrets } = gate.pins
  const now = await hashSecrets(gate.tree.place.workspace, Object.keys(secrets).filter(isFrozen))
  const edited = Object.keys(now).filter((path) => now[path] !== secrets[path])
  return [
    ...changes,
    ...untracked.filter(({ path, kind }) => kind !== 'added' && !isInstalled(path, gate.dependencies)),
    ...edited.map((path) => ({ path, kind: 'modified' })),
  ]
    .filter(({ path }) => isFrozen(path))
    .slice(0, MAX_FINDINGS)
    .map(({ path, kind }) =>
      failure('frozen', path, `${path} is frozen, and was ${kind}. Put it back as it was.`),
    )
}
