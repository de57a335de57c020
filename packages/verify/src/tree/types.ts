import type { Change, Diff } from 'longloop'
import type { Digest } from 'longloop/schema'

/** What counts as the project. Pinned at the start, so that no later edit can hide a file or free a secret. */
export interface Scope {
  /** The project's root, from the workspace: `.`, or `../..` for a package of a monorepo. */
  root: string
  git: boolean
  /** Secrets that were untracked at the start. They are in no snapshot, and in the room only when exposed. */
  quarantined: string[]
}

export type FileMode = 'file' | 'executable' | 'link'

export interface TreeFile {
  path: string
  /** Of its bytes; for a link, of its target. `Tree.get` reads it, unless it was too large to keep. */
  hash: Digest
  mode: FileMode
  size: number
}

/** What a path becomes: these bytes, a stored file of any snapshot, or with `null` nothing. */
export type Edit = string | Uint8Array | Omit<TreeFile, 'path'> | null

/** What checks use that is in no snapshot. */
export interface Dependencies {
  /** Covers `installed` and `generated` by content. Give two of these to `changes` to learn which files differ. */
  digest: Digest
  /** Dependency folders: each `node_modules` and Python environment. */
  installed: string[]
  /** Ignored files and folders, which the room copies. */
  generated: string[]
  /** Ignored folders too large to copy. They are in the room only when exposed. */
  withheld: string[]
}

export interface Place {
  workspace: string
  /** The folder, outside the workspace, for objects, caches and rooms. */
  store: string
  /** The DSH home. */
  home: string
}

/**
 * The files of one workspace, now and as they were. Every path is relative to the workspace, with forward
 * slashes; the rest of a monorepo starts with `../`. A `scope` is the digest that `pin` gave.
 */
export interface Tree {
  readonly place: Place
  pin(): Promise<Digest>
  scope(scope: Digest): Promise<Scope>
  /** The project's digest now. Stores no file. */
  digest(scope: Digest): Promise<Digest>
  /** The same digest, with every file kept. */
  snapshot(scope: Digest): Promise<Digest>
  dependencies(scope: Digest): Promise<Dependencies>
  /** The paths that git tracks now. Empty without git. */
  tracked(): Promise<string[]>

  files(snapshot: Digest): Promise<TreeFile[]>
  /** Follows links inside the snapshot. Undefined where it has no such file, or did not keep it. */
  read(snapshot: Digest, path: string): Promise<Buffer | undefined>
  /** A new snapshot: `base` with these edits. Bytes keep the mode of the file that they replace. */
  compose(base: Digest, edits: Iterable<readonly [path: string, edit: Edit]>): Promise<Digest>
  /** Stores a file or folder from anywhere, for `compose`. Paths are relative to it: `''` for a lone file. */
  ingest(source: string): Promise<TreeFile[]>
  put(content: string | Uint8Array): Promise<Digest>
  /** Throws `not-found`, or `damaged` if the bytes no longer match their hash. */
  get(object: Digest): Promise<Buffer>

  changes(from: Digest, to: Digest): Promise<Change[]>
  /** With `paths`, only those files. */
  diff(from: Digest, to: Digest, paths?: string[]): Promise<Diff>
  /** Snapshots the project, then makes the workspace `snapshot`. The rest of a monorepo is left alone. */
  restore(scope: Digest, snapshot: Digest): Promise<{ replaced: Digest; notKept: string[] }>
  /** Keeps `snapshots` (dependency digests too) with all that is in them, and `objects` (scopes too). */
  prune(keep: { snapshots: Digest[]; objects: Digest[] }): Promise<{ objects: number; bytes: number }>
  /** Ends the worker thread. The Tree stays usable. */
  close(): Promise<void>
}
