import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Change } from 'longloop'
import type { Digest, Finding } from 'longloop/schema'
import { clip } from 'longloop/util'
import { isInstalled } from '../judge/installed.ts'
import { matcherOf } from '../paths.ts'
import { readText } from '../project.ts'
import { findStubs, mayHoldStubs } from '../stubs/index.ts'
import type { Gate } from './gate.ts'

const MAX_FINDINGS = 20

export const failure = (stage: Finding['stage'], subject: string, detail: string): Finding => ({
  stage,
  subject,
  status: 'fail',
  enforced: true,
  detail,
})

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

export async function stubFindings(gate: Gate, snapshot: Digest, changes: Change[]) {
  const mode = gate.contract.gates.stubs
  const files = []
  for (const { path } of mode === 'off' ? [] : changes.filter((change) => mayHoldStubs(change.path))) {
    const before = await readText(gate.tree, gate.pins.start, path)
    files.push({ path, before, after: await readText(gate.tree, snapshot, path) })
  }
  const { stubs, todos } = findStubs(files)
  const findings = stubs.slice(0, MAX_FINDINGS).map(({ path, line, text }) => ({
    ...failure(
      'stubs',
      `${path}:${line}`,
      `${path}:${line} is left unimplemented: ${clip(text.trim(), 120)}. If that is deliberate, give it a message that says why.`,
    ),
    enforced: mode === 'enforce',
  }))
  return { findings, todos }
}
