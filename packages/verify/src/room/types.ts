import type { Command, Digest, Isolation } from 'longloop/schema'
import type { Dependencies } from '../tree/types.ts'
import type { HostSandbox } from '../verifier.ts'

export interface Visit {
  scope: Digest
  snapshot: Digest
  /** As `Tree.dependencies` last gave them, to spare a second look at the live tree. */
  dependencies?: Dependencies
  /** Nothing in it is the worker's, so what it compiles may be kept for later visits. */
  trusted?: boolean
  /** From the contract. */
  expose?: string[]
  env?: string[]
  network?: boolean
  sandbox?: HostSandbox
  signal?: AbortSignal
}

export interface RunRequest {
  /** A shell line, in which a pipeline fails if any stage does, or an argv list. */
  command: Command
  timeoutMs: number
  /** Set on top of `Inside.env`. */
  env?: Record<string, string>
  /** Files that may not change while it runs: read-only where the room can do that, and compared afterwards. */
  judge?: string[]
  /** Given all of the output as it comes, in whole characters, neither masked nor cut. */
  onOutput?: (text: string, stream: 'stdout' | 'stderr') => void
}

export interface RunResult {
  /** Null after a time-out, or when the command could not start. A signal gives 128 plus its number. */
  exitCode: number | null
  timedOut: boolean
  /** Why the command could not start: no such program, not executable, or the sandbox failed. */
  unrunnable?: string
  /** The `judge` files that were written to, replaced or removed while it ran. */
  judgeChanged: string[]
  /** The end of each stream, with secrets masked. */
  stdout: string
  stderr: string
  durationMs: number
}

/** A room that holds one snapshot. What one command writes, the next one sees. */
export interface Inside {
  isolation: Isolation
  /** The workspace's copy, as LongLoop reaches it. For reading. */
  path: string
  /** The same folder as a command sees it: the prefix of absolute paths in its output and reports. */
  cwd: string
  /** An empty writable folder, at the same path for LongLoop and for commands. */
  scratch: string
  /** The environment that commands start with. */
  env: Readonly<Record<string, string>>
  /** What was kept out, so that preflight can name the key that lifts it: `expose` for paths, `env` for variables. */
  withheld: { paths: string[]; variables: string[] }
  /** Rejects with the signal's reason once the visit is aborted, after every process has ended. */
  run(request: RunRequest): Promise<RunResult>
  /** Where to read a file or folder that a command left at `path`. Undefined if there is none, or it leads outside. */
  locate(path: string): Promise<string | undefined>
  /** Removes a path from the copy: a stale report, say. */
  remove(path: string): Promise<void>
  /** Masks secrets in text that came another way than `RunResult`, such as a report. */
  mask(text: string): string
}

export interface Room {
  /** The isolation that a visit would get. Undefined with neither bubblewrap nor a host sandbox: `visit` then throws `host`. */
  isolation(options?: Pick<Visit, 'sandbox' | 'network'>): Promise<Isolation | undefined>
  /** Brings a kept copy up to date with the snapshot and lends it to `work`. Visits may overlap or nest: each has its own copy. */
  visit<Result>(visit: Visit, work: (inside: Inside) => Promise<Result>): Promise<Result>
  /** Frees the disk space of the kept copies. */
  clear(): Promise<void>
}
