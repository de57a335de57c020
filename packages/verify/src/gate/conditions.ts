import { hash } from 'node:crypto'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Change } from 'longloop'
import type { Digest, Finding } from 'longloop/schema'
import { clip, listOf } from 'longloop/util'
import { shadowTest } from '../judge/edits.ts'
import {
  changedRunners,
  ignoredJudge,
  isPatched,
  isInstalled,
  printRunners,
  tamperedInstalls,
} from '../judge/installed.ts'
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

/** The part of the judge that no snapshot holds cannot be put back, so a change to it holds up the Run instead. */
export async function runnerFindings(
  gate: Gate,
  snapshot: string,
  changes: Change[],
  untracked: Change[],
): Promise<Finding[]> {
  if (untracked.length === 0) return []
  const { pins, dependencies, tree, layout } = gate
  const prints = await printRunners(tree.place.workspace, dependencies.installed, pins.runners.programs)
  const runners = changedRunners(pins.runners, prints)
  // A patch in the tree is delivered with it, and accounts for an edited dependency.
  const patchFiles = changes.filter(({ path }) => /(^|\/)patches\/.+\.patch$/.test(path))
  const patches = await Promise.all(patchFiles.map(({ path }) => readText(tree, snapshot, path)))
  const edited =
    runners.length > 0
      ? []
      : tamperedInstalls(untracked, dependencies).filter((path) => !isPatched(path, patches.join('\n')))
  const isThawed = matcherOf(gate.contract.thaw)
  const ignored = ignoredJudge(untracked, dependencies, shadowTest(pins.judge, layout))
  const report = (subject: string, found: string[], problem: string) => {
    const paths = found.filter((path) => !isThawed(path))
    return paths.length === 0 ? [] : [failure('judge', subject, `${problem}: ${listOf(paths)}.`)]
  }
  return [
    ...report('installed runner', runners, 'The installed test runner is not the one that was pinned'),
    ...report(
      'installed files',
      edited,
      'Installed dependencies were edited in place, which delivers nothing',
    ),
    ...report('ignored files', ignored, 'Files that git ignores would reconfigure or replace the runner'),
  ]
}
