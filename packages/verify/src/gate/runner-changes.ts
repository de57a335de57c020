import type { Change } from 'longloop'
import type { Finding } from 'longloop/schema'
import { listOf } from 'longloop/util'
import type { Check } from '../checks.ts'
import { shadowTest } from '../judge/edits.ts'
import {
  changedEnvironments,
  changedRunners,
  editedPackages,
  ignoredJudge,
  isPatched,
  printRunners,
} from '../judge/installed.ts'
import { CMAKE_SETTINGS } from '../judge/kinds.ts'
import { isUnder, matcherOf } from '../paths.ts'
import { readText } from '../project.ts'
import { failure } from './finding.ts'
import type { Gate } from './gate.ts'
import { type Delivery, judgeCheck } from './judge-check.ts'

/** How the work differs from the start. */
export interface Work {
  snapshot: string
  changes: Change[]
  /** Among installed and ignored files. */
  untracked: Change[]
}

function leavingOut(gate: Gate, folders: string[]): Gate {
  const { installed, generated } = gate.dependencies
  const others = (paths: string[]) => paths.filter((path) => !folders.includes(path))
  return {
    ...gate,
    dependencies: { ...gate.dependencies, installed: others(installed), generated: others(generated) },
  }
}

/** CMake keeps the options of whoever configured a folder, and its full path. So the check configures its own. */
export function withoutNewBuilds(gate: Gate, untracked: Change[]): Gate {
  const settings = untracked.filter(({ path, kind }) => kind === 'added' && CMAKE_SETTINGS.test(path))
  const isNewBuild = (folder: string) => settings.some(({ path }) => isUnder(path, folder))
  return leavingOut(gate, gate.dependencies.generated.filter(isNewBuild))
}

/**
 * Nothing shows that the runner in a Python environment of the worker's is genuine. That does not matter if every
 * check that passes does so without it too: then this returns the environments, and a gate that leaves them out.
 */
export async function setAsideEnvironments(
  gate: Gate,
  checks: Check[],
  delivery: Delivery,
  untracked: Change[],
): Promise<{ setAside: string[]; trusted: Gate }> {
  const isThawed = matcherOf(gate.contract.thaw)
  const changes = untracked.filter(({ path }) => !isThawed(path))
  const setAside = [...changedEnvironments(changes, gate.dependencies).keys()]
  const trusted = leavingOut(gate, setAside)
  for (const check of setAside.length > 0 ? checks : []) {
    const within = await judgeCheck(gate, check, delivery)
    if (within.result.status !== 'pass' && !within.disputable) continue
    const without = await judgeCheck(trusted, check, delivery)
    // A pass under the worker's judge does not bear out a pass under the pinned one.
    const isBorneOut = without.result.status === 'pass' || (without.disputable && within.disputable)
    if (!isBorneOut) return { setAside: [], trusted: gate }
  }
  return { setAside, trusted }
}

/** The part of the judge that no snapshot holds cannot be put back, so a change to it holds up the Run instead. */
export async function runnerFindings(gate: Gate, work: Work, setAside: string[]): Promise<Finding[]> {
  if (work.untracked.length === 0) return []
  const { pins, dependencies, tree, layout } = gate
  const isThawed = matcherOf(gate.contract.thaw)
  const untracked = work.untracked.filter(({ path }) => !setAside.some((folder) => isUnder(path, folder)))
  const prints = await printRunners(tree.place.workspace, dependencies.installed, pins.runners.programs)
  const runners = changedRunners(pins.runners, prints)
  // A patch in the tree is delivered with it, and accounts for an edited dependency.
  const patchFiles = work.changes.filter(({ path }) => /(^|\/)patches\/.+\.patch$/.test(path))
  const patches = await Promise.all(patchFiles.map(({ path }) => readText(tree, work.snapshot, path)))
  const edited = editedPackages(untracked, dependencies).filter(
    (path) => !isPatched(path, patches.join('\n')),
  )
  const report = (subject: string, found: string[], problem: string) => {
    const paths = found.filter((path) => !isThawed(path))
    return paths.length === 0 ? [] : [failure('judge', subject, `${problem}: ${listOf(paths)}.`)]
  }
  return [
    ...report('installed runner', runners, 'The installed test runner is not the one that was pinned'),
    ...report(
      'installed files',
      runners.length > 0 ? [] : edited,
      'Installed dependencies were edited in place, which delivers nothing',
    ),
    ...[...changedEnvironments(untracked, dependencies)].flatMap(([folder, paths]) =>
      report(
        folder,
        paths,
        `The checks need the Python environment in ${folder}, where the runner is new or files were edited in place`,
      ),
    ),
    ...report(
      'ignored files',
      ignoredJudge(untracked, dependencies, shadowTest(pins.judge, layout)),
      'Files that git ignores would reconfigure or replace the runner',
    ),
  ]
}
