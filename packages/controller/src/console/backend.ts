import type { Control } from 'longloop'
import { ConsoleRequest, type Glance, type Polled, type Reply } from 'longloop/console'
import type { LiveSession } from 'longloop/dsh/live-session'
import { board, revisionOf, saveRunAsSkill } from 'longloop/knowledge'
import type { Run } from 'longloop/run'
import { ContractRequest, Intent, parse } from 'longloop/schema'
import { failureOf, LIMITS, LongLoopError } from 'longloop/util'
import type { ConsoleConfig } from './config.ts'
import { historyOf } from './history.ts'
import { applyToKnowledge, SHELVES } from './knowledge.ts'
import { headlineOf, runViewOf } from './run-view.ts'
import { WorkspaceWatch } from './workspace-watch.ts'

type Request<Op> = Extract<ConsoleRequest, { op: Op }>

/** These would hand the session rounds. */
const NEEDS_TOOLS = new Set<Intent['kind']>(['confirm', 'resume'])

function polled<View>(view: View, since: string | undefined): Polled<View> {
  const revision = revisionOf(JSON.stringify(view))
  return revision === since ? { revision } : { revision, view }
}

const needsPreset = () =>
  new LongLoopError('refused', 'This session cannot work on a Run. Start one with the LongLoop preset.')

/** Answers the console's requests. */
export class ConsoleBackend {
  readonly #control: Control
  readonly #sessionOf: (id: string) => LiveSession | undefined
  readonly #config: ConsoleConfig
  readonly #watches = new Map<string, { watch: WorkspaceWatch; expiry: NodeJS.Timeout }>()
  readonly #preflights = new Map<string, AbortController>()

  constructor(control: Control, sessionOf: (id: string) => LiveSession | undefined, config: ConsoleConfig) {
    this.#control = control
    this.#sessionOf = sessionOf
    this.#config = config
  }

  /** Never throws: the host would turn an exception into a bare HTTP 500. */
  async handle(payload: unknown): Promise<Reply<unknown>> {
    try {
      if (Buffer.byteLength(JSON.stringify(payload ?? null)) > LIMITS.requestBytes)
        throw new LongLoopError('bad-input', 'The request is over the limit of 2 MB.')
      const request = parse(ConsoleRequest, payload, 'The request')
      const session = this.#sessionOf(request.session)
      if (session) return { value: (await this.#answer(request, session)) ?? null }
      return {
        failure: { code: 'not-found', message: 'The host has not loaded this session.' },
        asleep: true,
      }
    } catch (error) {
      return { failure: failureOf(error) }
    }
  }

  async close(): Promise<void> {
    for (const preflight of this.#preflights.values()) preflight.abort()
    await Promise.all([...this.#watches.keys()].map((workspace) => this.#unwatch(workspace)))
  }

  async #answer(request: ConsoleRequest, session: LiveSession): Promise<unknown> {
    const { workspace } = session
    const control = this.#control
    switch (request.op) {
      case 'glance':
        return polled(await this.#glance(request.session, session), request.since)
      case 'run': {
        const run = this.#find(workspace, request.id)
        const stale = await this.#watch(workspace).isStale(run, control.find(workspace))
        return polled(runViewOf(run, stale, request), request.since)
      }
      case 'history':
        return polled(historyOf(control, workspace), request.since)
      case 'agents': {
        const run = control.find(workspace)
        return polled({ children: run ? control.children(run.id) : [], team: session.team() }, request.since)
      }
      case 'tasks':
        return polled(
          this.#watch(workspace).cached('tasks', () => board.list(workspace)),
          request.since,
        )
      case 'shelf': {
        const read = () => [...SHELVES[request.shelf].items(workspace)]
        return polled(this.#watch(workspace).cached(request.shelf, read), request.since)
      }
      case 'start':
        return this.#start(request, session)
      case 'dismiss':
        this.#preflights.get(request.session)?.abort()
        return control.reportFailure(request.session, undefined)
      case 'send':
        return this.#send(request, session)
      case 'diff':
        return control.diff(this.#find(workspace, request.id), request.snapshot)
      case 'handoff':
        return control.handoff(this.#find(workspace, request.id))
      case 'save-as-skill':
        return saveRunAsSkill(this.#find(workspace, request.id))
      default:
        this.#watch(workspace).forgetFiles()
        return applyToKnowledge(workspace, request)
    }
  }

  async #glance(id: string, { workspace, canWork }: LiveSession): Promise<Glance> {
    const run = this.#control.find(workspace)
    const headline = run && headlineOf(run, await this.#watch(workspace).isStale(run))
    const pulse = `${run?.seq ?? 0}.${this.#watches.get(workspace)?.watch.hints ?? 0}`
    return { canWork, attempt: this.#control.attempt(id), run: headline, pulse }
  }

  /** Returns at once. Preflight can take minutes, and a browser has few connections to spare. */
  #start({ session, contract, manual }: Request<'start'>, { workspace, canWork }: LiveSession): void {
    if (!canWork) throw needsPreset()
    parse(ContractRequest, contract, 'The contract')
    if (this.#preflights.has(session)) throw new LongLoopError('conflict', 'Preflight is already under way.')
    const preflight = new AbortController()
    this.#preflights.set(session, preflight)
    void this.#control
      .start({ workspace, session }, contract, { draft: true, manual, signal: preflight.signal })
      .catch((error) =>
        this.#control.reportFailure(session, preflight.signal.aborted ? undefined : failureOf(error)),
      )
      .finally(() => this.#preflights.delete(session))
  }

  async #send({ session, id, intent }: Request<'send'>, live: LiveSession): Promise<string[]> {
    const { kind } = parse(Intent, intent, 'The intent')
    if (!live.canWork && NEEDS_TOOLS.has(kind)) throw needsPreset()
    const caller = { workspace: live.workspace, session: live.canWork ? session : undefined }
    return (await this.#control.send(caller, intent, id)).notes
  }

  #find(workspace: string, id: string): Run {
    const run = this.#control.find(workspace, id)
    if (!run) throw new LongLoopError('not-found', `This workspace has no Run ${id}.`)
    return run
  }

  #watch(workspace: string): WorkspaceWatch {
    const entry = this.#watches.get(workspace) ?? {
      watch: new WorkspaceWatch(workspace, this.#control, this.#config),
      expiry: setTimeout(() => void this.#unwatch(workspace), this.#config.idleMs).unref(),
    }
    this.#watches.set(workspace, entry)
    entry.expiry.refresh()
    return entry.watch
  }

  async #unwatch(workspace: string): Promise<void> {
    const entry = this.#watches.get(workspace)
    this.#watches.delete(workspace)
    clearTimeout(entry?.expiry)
    await entry?.watch.close()
  }
}
