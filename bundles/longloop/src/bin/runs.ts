import type { Runs } from '@longloop/command'
import type { Control } from 'longloop'
import type { Run } from 'longloop/run'
import type { Store } from 'longloop/store'
import type { HostProcess } from './host.ts'
import { checksNeedHost, intentNeedsHost, newChecksNeedHost } from './needs-host.ts'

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
  damaged: Runs['damaged'] = (workspace) => this.store.damaged(workspace)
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
    this.#host || (await intentNeedsHost(intent, this.find(caller.workspace, id)))
      ? (await this.host()).call('send', { caller, intent, id })
      : (await this.#local()).send(caller, intent, id)

  verify: Runs['verify'] = async (caller, contract, signal) => {
    const run = contract ? undefined : this.find(caller.workspace)
    const needsHost = await (run ? checksNeedHost(run) : newChecksNeedHost(caller.workspace, this.store.home))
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

  async #snapshotsOf({ workspace, preflight }: Run) {
    const { snapshotsFor } = await import('@longloop/verify/snapshots')
    const place = { workspace, store: this.store.folderOf(workspace), home: this.store.home }
    return snapshotsFor(place, preflight)
  }

  #local(): Promise<Control> {
    return (this.#control ??= import('./control.ts').then(({ controlWithoutHost }) =>
      controlWithoutHost(this.store),
    ))
  }
}
