import { setTimeout as delay } from 'node:timers/promises'
import type { Control } from 'longloop'
import type { Run } from 'longloop/run'
import type { ConsoleConfig } from './config.ts'
import { Lookout } from './lookout.ts'

/** Walks take at most one part in this many of the time. */
const WALK_SHARE = 10
/** A poll waits this long for a walk, so that an edit usually shows in the poll that notices it. */
const WALK_WAIT_MS = 250

interface Look<Value> {
  value: Value
  hints: number
  at: number
}

/** What the console remembers of a workspace that someone is looking at, so that an unchanged poll reads nothing. */
export class WorkspaceWatch {
  readonly #control: Control
  readonly #config: ConsoleConfig
  readonly #lookout: Lookout
  readonly #files = new Map<string, Look<unknown>>()
  /** `value` is absent where the walk failed. `recorded` is the tree that the journal knew of at the time. */
  #tree?: Look<string | undefined> & { recorded: string; tookMs: number }
  #walk?: Promise<void>

  constructor(workspace: string, control: Control, config: ConsoleConfig) {
    this.#control = control
    this.#config = config
    this.#lookout = new Lookout(workspace, config.watchedFolders)
  }

  /** Goes up whenever the workspace may have changed. */
  get hints(): number {
    return this.#lookout.hints
  }

  /** What `read` last gave under this name, unless the workspace may have changed since. */
  cached<Value>(name: string, read: () => Value): Value {
    const { hints } = this
    const known = this.#files.get(name)
    if (known?.hints === hints && Date.now() - known.at < this.#config.lookMs) return known.value as Value
    const value = read()
    this.#files.set(name, { value, hints, at: Date.now() })
    return value
  }

  /** After the console's own write, whose hint may not have arrived yet. */
  forgetFiles(): void {
    this.#files.clear()
  }

  /** Whether the workspace differs from the tree that the Run's verdict is about. */
  async isStale(run: Run, current: Run = run): Promise<boolean> {
    const recorded = () => `${current.tree} ${current.verdict.tree}`
    if (!this.#walk && this.#isWalkDue(recorded())) {
      this.#walk = this.#walkTree(current, recorded()).finally(() => (this.#walk = undefined))
      await Promise.race([this.#walk, delay(WALK_WAIT_MS)])
    }
    // With nothing to go on, "not stale" would be a guess in the Run's favour.
    if (!this.#tree) await this.#walk
    const tree = this.#tree?.recorded === recorded() ? this.#tree.value : current.tree
    return tree !== run.verdict.tree
  }

  close = (): Promise<void> => this.#lookout.close()

  #isWalkDue(recorded: string): boolean {
    if (!this.#tree) return true
    const age = Date.now() - this.#tree.at
    if (age < this.#tree.tookMs * WALK_SHARE) return false
    const maxAge = this.#lookout.complete ? this.#config.recheckMs : this.#config.lookMs
    return this.#tree.recorded !== recorded || this.#tree.hints !== this.hints || age > maxAge
  }

  async #walkTree(run: Run, recorded: string): Promise<void> {
    const { hints } = this
    const started = Date.now()
    const value = await this.#control.currentTree(run).catch(() => undefined)
    // The first walk is a cold one, and says little about the next.
    const tookMs = this.#tree ? Date.now() - started : 0
    this.#tree = { value, hints, recorded, at: Date.now(), tookMs }
  }
}
