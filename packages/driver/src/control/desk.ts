import type { GateContext, OpenVerifier, Verifier } from '@longloop/verify'
import type { Caller, Host, Session } from 'longloop'
import type { Run } from 'longloop/run'
import { Policy } from 'longloop/schema'
import type { Store } from 'longloop/store'
import type { Journal } from 'longloop/store/writer'
import { DriverConfig } from '../config.ts'
import { Drives } from '../drive/drives.ts'
import { Gate, sandboxOf } from '../gate.ts'

export interface Parts {
  store: Store
  openVerifier: OpenVerifier
  /** Without a host, nothing can be started or resumed. */
  host?: Host
  policy?: Policy
  config?: DriverConfig
}

/** What one process works with, whichever Run a request is about. */
export class Desk {
  readonly store: Store
  readonly host: Host | undefined
  readonly policy: Policy
  readonly config: DriverConfig
  readonly drives = new Drives()
  readonly watchers = new Set<(run: Run) => void>()
  readonly #openVerifier: OpenVerifier
  readonly #verifiers = new Map<string, Verifier>()

  constructor({ store, openVerifier, host, policy, config }: Parts) {
    this.store = store
    this.host = host
    this.policy = policy ?? Policy.parse({})
    this.config = config ?? DriverConfig.parse(undefined)
    this.#openVerifier = openVerifier
  }

  verifierOf(workspace: string): Verifier {
    const { store } = this
    const verifier =
      this.#verifiers.get(workspace) ??
      this.#openVerifier({ workspace, store: store.folderOf(workspace), home: store.home })
    this.#verifiers.set(workspace, verifier)
    return verifier
  }

  sessionOf({ session }: Caller): Session | undefined {
    return session === undefined ? undefined : this.host?.session(session)
  }

  /** For a gate that runs outside a drive, and so has no evaluator to ask. */
  gateContext(caller: Caller, signal = new AbortController().signal): GateContext {
    return { signal, sandbox: sandboxOf(this.host, this.sessionOf(caller)) }
  }

  /** Readies a journal that this process has just opened. */
  hold(journal: Journal): Gate {
    journal.onEntry = () => this.watchers.forEach((watcher) => watcher(journal.run))
    return new Gate(journal, this.verifierOf(journal.run.workspace))
  }
}

/** A person's request, with the Run that it is about held open. */
export interface Sitting {
  desk: Desk
  caller: Caller
  journal: Journal
  gate: Gate
}
