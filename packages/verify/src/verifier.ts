import type { Change, Diff } from 'longloop'
import type {
  Contract,
  ContractRequest,
  Digest,
  Evidence,
  Finding,
  Preflight,
  Task,
  Verdict,
} from 'longloop/schema'

/** What the clean room borrows from DSH. Absent where no host is running. */
export interface HostSandbox {
  /** Wraps `argv` so that it can write only under `writable`. Unchanged where the session's own shell is unconfined. */
  confine(argv: string[], writable: string): string[] | Promise<string[]>
  /** Variables that DSH loaded from a project's `.env`, which must not reach checks. */
  projectVariables: string[]
}

/** Runs a child that can only read, glob and grep under `root`, and returns what it submitted, unvalidated. */
export type AskReader = (request: {
  label: string
  prompt: string
  root: string
  /** A JSON Schema of plain types: the host refuses bounds such as `minLength`. */
  answer: Record<string, unknown>
  signal: AbortSignal
}) => Promise<unknown>

export interface GateContext {
  signal: AbortSignal
  sandbox?: HostSandbox
  /** Absent without a model, or once the verification allowance is spent. */
  ask?: AskReader
  /** Told each step as it begins, in a few words. */
  onStep?: (step: string) => void
}

/** What a Run is held to. */
export interface Terms {
  contract: Contract
  preflight: Preflight
}

export interface GateRequest extends Terms {
  /** A snapshot from `observe`. The live workspace may have moved on. */
  tree: Digest
  previous: Verdict
  /** Criteria that a person accepted: they pass on that basis, without running. */
  accepted: string[]
  finishedTasks: Task[]
  evidence: Evidence[]
  /** Whether the evaluator may be asked, once everything before it holds. */
  evaluate: boolean
  /** Runs just these criteria, for a `partial` verdict. */
  only?: string[]
}

/** The gate and the snapshots of one workspace. Paths are relative to it, with forward slashes. */
export interface Verifier {
  /**
   * Completes the contract, pins the judge and runs each check as the gate will.
   * Throws `refused` for a contract that the gate could never decide.
   * With `gateOnly`, no work will follow: the objective is never made a criterion, so a green tree passes.
   */
  preflight(
    request: ContractRequest,
    settled: Pick<Contract, 'budget' | 'mode'> & { gateOnly?: boolean },
    context: GateContext,
  ): Promise<Terms>
  /**
   * Pins an amended contract against the same starting tree, running only the checks that changed.
   * With `judgeFrom`, the judge and its census are pinned anew from that snapshot.
   */
  repin(
    amended: { from: Terms; contract: Contract; judgeFrom?: Digest },
    context: GateContext,
  ): Promise<Terms>
  verify(request: GateRequest, context: GateContext): Promise<Verdict>
  /** The gap audit. Returns only the gaps whose command really fails. */
  audit(request: Terms & { tree: Digest }, context: GateContext): Promise<Finding[]>
  /** Why a tool call must not run, where it would plainly write to a frozen path. */
  guard(contract: Contract, call: { name: string; args: unknown }): string | undefined

  /** The workspace's digest now, under the ignore rules pinned at the start. Stores nothing. */
  digest(preflight: Preflight): Promise<Digest>
  /** Like `digest`, and keeps a snapshot. */
  observe(preflight: Preflight): Promise<Digest>
  changes(from: Digest, to: Digest): Promise<Change[]>
  diff(from: Digest, to: Digest): Promise<Diff>
  /** Snapshots the workspace, then makes it `tree`. `notKept` are files too large to have been stored. */
  restore(preflight: Preflight, tree: Digest): Promise<{ replaced: Digest; notKept: string[] }>
  /** Drops every stored object that the given Runs do not need. */
  prune(
    keep: { preflight: Preflight; verdict: Verdict; trees: Digest[] }[],
  ): Promise<{ objects: number; bytes: number }>
  /** Ends any worker thread. The Verifier stays usable. */
  close(): Promise<void>
}

/** What it takes to show a Run's changes, which needs no gate. */
export type Snapshots = Pick<Verifier, 'digest' | 'observe' | 'changes' | 'diff'>

/** `ctx.longLoopVerify`. `store` is the folder, outside the workspace, that its pins, snapshots and room live in. */
export type OpenVerifier = (place: { workspace: string; store: string; home: string }) => Verifier
