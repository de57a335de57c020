import type { Command, Contract, Digest } from 'longloop/schema'
import type { VerifyConfig } from './config.ts'
import type { Judge } from './judge/derive.ts'
import type { RunnerPrints } from './judge/installed.ts'
import type { Role } from './judge/kinds.ts'
import type { Tree, TreeFile } from './tree/index.ts'

/** What a check did on the tree that its judge was pinned from. */
export interface Baseline {
  /** A stored `Execution`. */
  execution: Digest
  durationMs: number
  /** What it takes once its build cache is full. */
  warmMs: number
  /** The keys of tests that both passed and failed there. */
  flaky: string[]
  /** Files of the judge that the check itself rewrites, as a formatter does. */
  rewrites: string[]
  /** What the check calls that did not exist. */
  unwritten: string[]
  /** The make targets that it builds, unless they are text that was kept with the source. */
  builds: string[]
  /** The parts of the judge that it answers to. To a linter, tests are work like any other file. */
  judgedBy: Role[]
  /** It had nothing of its own to run, so whatever decides it is the worker's. */
  selfWritten: boolean
  /** Absent where the rehearsal did not work. It has no `command` once a person has accepted another judge. */
  canary?: { rehearsed: string[]; command?: Command }
}

/** The gate's record of a Run's start. */
export interface Pins {
  /** Keeps this Run's reusable results apart from any other's. */
  nonce: string
  /** Kept for the whole Run, so that every process judges it alike. */
  config: VerifyConfig
  scope: Digest
  /** The workspace, from the project's root. */
  base: string
  start: Digest
  /** Hashes of the quarantined files, which no snapshot holds. */
  secrets: Record<string, string>
  /** What was installed and generated when the judge was pinned. */
  dependencies: Digest
  runners: RunnerPrints
  judge: Judge
  toolchain: Command[]
  /** What `assurance` becomes if the objective is made a criterion. */
  objectiveAssurance: Contract['assurance']
  /** By the check's id. */
  baselines: Record<string, Baseline>
  hidden: Record<string, TreeFile[]>
}

export const putRecord = (tree: Tree, record: unknown): Promise<Digest> => tree.put(JSON.stringify(record))

/** The store checks each object against its hash, so a record is what the gate itself wrote. */
export async function getRecord<Shape>(tree: Tree, digest: Digest): Promise<Shape> {
  return JSON.parse((await tree.get(digest)).toString()) as Shape
}
