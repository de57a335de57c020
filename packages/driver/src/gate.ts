import type { GateContext, GateRequest, Verifier } from '@longloop/verify'
import type { Host, Session } from 'longloop'
import { amendmentRisks, type Run } from 'longloop/run'
import type { Trigger, Verdict } from 'longloop/schema'
import type { Journal } from 'longloop/store/writer'
import { inScope } from 'longloop/util/scope'

const LISTED_PATHS = 20

export const sandboxOf = (host: Host | undefined, session: Session | undefined): GateContext['sandbox'] =>
  host &&
  session && {
    confine: (argv, writable) => session.confine(argv, writable),
    projectVariables: host.projectVariables(),
  }

async function verdictOn(
  verifier: Verifier,
  run: Run,
  request: Pick<GateRequest, 'tree' | 'evaluate' | 'only'>,
  context: GateContext,
): Promise<Verdict> {
  const { contract, preflight, accepted, evidence } = run
  const finishedTasks = run.plan.filter(({ status }) => status === 'done')
  const claim = { contract, preflight, accepted, evidence, finishedTasks, previous: run.verdict }
  const verdict = await verifier.verify({ ...claim, ...request }, context)
  return { ...verdict, risks: [...amendmentRisks(run), ...verdict.risks] }
}

/** The whole gate on the workspace as it is, recorded nowhere. */
export const verifyAside = async (verifier: Verifier, run: Run, context: GateContext) =>
  verdictOn(verifier, run, { tree: await verifier.observe(run.preflight), evaluate: true }, context)

/** The paths that no task claims. A task without a write scope may write anywhere. */
function outOfScope(run: Run, paths: string[]): string[] {
  const worked = run.plan.filter(
    ({ status, title }) => status === 'in-progress' || run.signals.finishedTasks.includes(title),
  )
  if (worked.length === 0 || worked.some(({ writeScope }) => writeScope.length === 0)) return []
  const isClaimed = inScope(worked.flatMap(({ writeScope }) => writeScope))
  return paths.filter((path) => !isClaimed(path))
}

/** Puts what a workspace's Verifier finds into one Run's journal. */
export class Gate {
  readonly verifier: Verifier
  readonly #journal: Journal

  constructor(journal: Journal, verifier: Verifier) {
    this.#journal = journal
    this.verifier = verifier
  }

  /** Snapshots the workspace, and records it if it has changed. */
  async observe(): Promise<void> {
    const { run } = this.#journal
    const tree = await this.verifier.observe(run.preflight)
    if (tree === run.tree) return
    const paths = (await this.verifier.changes(run.tree, tree)).map(({ path }) => path)
    this.#journal.append({
      type: 'tree-changed',
      tree,
      count: paths.length,
      paths: paths.slice(0, LISTED_PATHS),
      outOfScope: outOfScope(run, paths).slice(0, LISTED_PATHS),
    })
  }

  /** Runs the gate on the tree as last observed. */
  async verify(
    { trigger, evaluate, only }: { trigger: Trigger; evaluate: boolean; only?: string[] },
    context: GateContext,
  ): Promise<Verdict> {
    const { run } = this.#journal
    const verdict = await verdictOn(this.verifier, run, { tree: run.tree, evaluate, only }, context)
    // A check that was killed by a pause has not failed.
    context.signal.throwIfAborted()
    this.#journal.append({ type: 'verified', trigger, verdict })
    return verdict
  }

  async audit(context: GateContext): Promise<void> {
    const { contract, preflight, tree } = this.#journal.run
    const gaps = await this.verifier.audit({ contract, preflight, tree }, context)
    context.signal.throwIfAborted()
    this.#journal.append({ type: 'audited', gaps })
  }
}
