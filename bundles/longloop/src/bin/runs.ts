import type { Runs } from '@longloop/command'
import type { Caller, Control } from 'longloop'
import { isDriven, type Run } from 'longloop/run'
import type { IntentInput } from 'longloop/schema'
import type { Store } from 'longloop/store'
import type { HostProcess } from './host.ts'

/** A Run's rounds need a host. Its checks need one only for a sandbox, where bubblewrap does not work. */
const STARTS_ROUNDS: IntentInput['kind'][] = ['confirm', 'resume']
const RUNS_CHECKS: IntentInput['kind'][] = ['amend', 'accept']

/** Prices are in the host's config. */
const needsPrices = (intent: IntentInput) =>
  intent.kind === 'amend' &&
  intent.amendments.some((one) => one.kind === 'budget' && one.budget.cost !== undefined)

async function hasOwnSandbox(workspace: string): Promise<boolean> {
  const { probeBubblewrap } = await import('@longloop/verify/room')
  return (await probeBubblewrap(workspace)).usable
}

/** A Run's settings are in its pins, and may ask for the portable room even where bubblewrap works. */
const checksNeedHost = async ({ workspace, verdict }: Run) =>
  verdict.isolation.kind === 'portable' || !(await hasOwnSandbox(workspace))

const views = () => import('@longloop/driver/views')

/** Runs as the terminal reaches them: it reads the store, and loads the driver or boots a host only when it must. */
export class TerminalRuns implements Runs {
  readonly store: Store
  readonly #installed: string
  #control?: Promise<Control>
  #host?: Promise<HostProcess>

  constructor(store: Store, installed: string) {
    this.store = store
    this.#installed = installed
  }

  find: Runs['find'] = (workspace, id) => this.store.find(workspace, id)
  list: Runs['list'] = (workspace) => this.store.list(workspace)
  ids: Runs['ids'] = (workspace) => this.store.ids(workspace)
  currentTree: Runs['currentTree'] = async (run) => (await this.#snapshotsOf(run)).digest(run.preflight)
  handoff: Runs['handoff'] = async (run) => (await views()).handoffNow(run, await this.#snapshotsOf(run))
  diff: Runs['diff'] = async (run, snapshot) =>
    (await views()).diffOf(run, await this.#snapshotsOf(run), snapshot)
  prune: Runs['prune'] = async (workspace, keep) => (await this.#local()).prune(workspace, keep)

  start: Runs['start'] = async (caller, contract, { signal, ...options } = {}) => {
    signal?.throwIfAborted()
    return (await this.host()).call('start', { caller, contract, options })
  }

  send: Runs['send'] = async (caller, intent, id) =>
    (await this.#needsHost(caller, intent, id))
      ? (await this.host()).call('send', { caller, intent, id })
      : (await this.#local()).send(caller, intent, id)

  verify: Runs['verify'] = async (caller, contract, signal) => {
    const run = contract ? undefined : this.find(caller.workspace)
    const needsHost = run
      ? await checksNeedHost(run)
      : (await import('longloop/dsh/profile')).isRowPatched(this.store.home, 'longloop-verify') ||
        !(await hasOwnSandbox(caller.workspace))
    if (!needsHost) return (await this.#local()).verify(caller, contract, signal)
    signal?.throwIfAborted()
    return (await this.host()).call('verify', { caller, contract })
  }

  host(): Promise<HostProcess> {
    return (this.#host ??= import('./host.ts').then(
      ({ HostProcess }) => new HostProcess(this.store.home, this.#installed),
    ))
  }

  interrupt(why: string): void {
    this.#host?.then((host) => host.interrupt(why)).catch(() => {})
  }

  async close(): Promise<void> {
    await this.#host?.then(
      (host) => host.close(),
      () => {},
    )
  }

  async #needsHost({ workspace }: Caller, intent: IntentInput, id?: string): Promise<boolean> {
    const { kind } = intent
    if (this.#host || STARTS_ROUNDS.includes(kind) || needsPrices(intent)) return true
    const run = this.find(workspace, id)
    return (
      RUNS_CHECKS.includes(kind) && run !== undefined && !isDriven(run.state) && (await checksNeedHost(run))
    )
  }

  async #snapshotsOf({ workspace, preflight }: Run) {
    const { snapshotsFor } = await import('@longloop/verify/snapshots')
    return snapshotsFor(
      { workspace, store: this.store.folderOf(workspace), home: this.store.home },
      preflight,
    )
  }

  #local(): Promise<Control> {
    return (this.#control ??= import('./control.ts').then(({ controlWithoutHost }) =>
      controlWithoutHost(this.store),
    ))
  }
}
