import { hash } from 'node:crypto'
import {
  closeSync,
  existsSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs'
import { join, resolve } from 'node:path'
import { apply, fold, isDriven, ORPHANED, type Run } from '../run/index.ts'
import { hasErrno, LongLoopError } from '../util/errors.ts'
import { type Head, readChain, START } from './chain.ts'
import { storeRoot } from './home.ts'
import { isLocked } from './lock.ts'

/** One name for a folder, however it was reached. */
export function canonical(workspace: string): string {
  try {
    return realpathSync.native(workspace)
  } catch (error) {
    if (hasErrno(error, 'ENOENT')) return resolve(workspace)
    throw error
  }
}

export type RunKey = Pick<Run, 'workspace' | 'id'>

/** `workspace.json`: the Run that last took the workspace, which is the only one that can be live there. */
export interface Tenancy {
  workspace: string
  current: string
}

const RUN_ID = /^R-[0-9a-z]+$/
const namesIn = (folder: string) => (existsSync(folder) ? readdirSync(folder) : [])

function readFrom(path: string, start: number, size: number): Buffer {
  const file = openSync(path, 'r')
  try {
    const bytes = Buffer.allocUnsafe(size - start)
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start))
  } finally {
    closeSync(file)
  }
}

/** Reads the Runs under a DSH home. It never writes, so it is safe beside any driving process. */
export class Store {
  readonly home: string
  readonly root: string
  readonly #folds = new Map<string, { run: Run; head: Head; size: number; changedAt: number }>()

  constructor(home: string) {
    this.home = home
    this.root = storeRoot(home)
  }

  /** Where a workspace's Runs, pins and snapshots live. */
  folderOf(workspace: string): string {
    return join(this.root, 'workspaces', hash('sha256', canonical(workspace)).slice(0, 16))
  }

  runFolder = ({ workspace, id }: RunKey) => join(this.folderOf(workspace), 'runs', id)
  journalPath = (key: RunKey) => join(this.runFolder(key), 'journal.jsonl')
  lockPath = (key: RunKey) => join(this.runFolder(key), 'lock')
  isHeld = (key: RunKey) => isLocked(this.lockPath(key))
  tenancyPath = (workspace: string) => join(this.folderOf(workspace), 'workspace.json')
  tenancyOf = (workspace: string) => readTenancy(this.tenancyPath(workspace))

  /** The Run with this id, or else the one that last took the workspace. */
  find(workspace: string, id?: string): Run | undefined {
    if (id !== undefined) return RUN_ID.test(id) ? this.#read({ workspace, id }) : undefined
    const current = this.tenancyOf(workspace)?.current
    return (current === undefined ? undefined : this.find(workspace, current)) ?? this.list(workspace)[0]
  }

  /** Newest first. A damaged journal is an error only for those who ask for its Run. */
  list(workspace: string): Run[] {
    return this.ids(workspace)
      .flatMap((id) => this.findIfSound({ workspace, id }) ?? [])
      .sort((a, b) => b.createdAt - a.createdAt)
  }

  ids(workspace: string): string[] {
    return namesIn(join(this.folderOf(workspace), 'runs')).filter((name) => RUN_ID.test(name))
  }

  damaged(workspace: string): string[] {
    return this.ids(workspace).filter((id) => !this.findIfSound({ workspace, id }))
  }

  findIfSound({ workspace, id }: RunKey): Run | undefined {
    try {
      return this.find(workspace, id)
    } catch (error) {
      if (error instanceof LongLoopError) return undefined
      throw error
    }
  }

  /** Every workspace that has had a Run. */
  tenancies(): Tenancy[] {
    const folder = join(this.root, 'workspaces')
    return namesIn(folder).flatMap((name) => readTenancy(join(folder, name, 'workspace.json')) ?? [])
  }

  #read(key: RunKey): Run | undefined {
    const path = this.journalPath(key)
    const seen = this.#fold(path)
    if (!seen || !isDriven(seen.state) || this.isHeld(key)) return seen
    // The driver may have written its last entry and let go between those two looks.
    const run = this.#fold(path)
    if (!run || !isDriven(run.state)) return run
    return { ...run, state: 'suspended', ...ORPHANED, wait: undefined, abandoned: true }
  }

  /** Folds only what was appended since the last look. */
  #fold(path: string): Run | undefined {
    const stats = statSync(path, { throwIfNoEntry: false })
    if (!stats) return undefined
    const cached = this.#folds.get(path)
    if (cached?.size === stats.size && cached.changedAt === stats.ctimeMs) return cached.run
    this.#folds.delete(path)
    const known = cached && stats.size > cached.size ? cached : undefined
    const from = known?.head ?? START
    const { entries, head } = readChain(readFrom(path, from.bytes, stats.size), from, path)
    if (head.seq === 0) return undefined
    const run = known ? entries.reduce(apply, known.run) : fold(entries)
    this.#folds.set(path, { run, head, size: stats.size, changedAt: stats.ctimeMs })
    return run
  }
}

function readTenancy(path: string): Tenancy | undefined {
  return existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8')) as Tenancy) : undefined
}
