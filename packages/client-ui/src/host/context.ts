type Dispose = () => void

export interface Source<Value> {
  getSnapshot(): Value
  subscribe(listener: () => void): Dispose
}

export interface SlotEntry {
  name: string
  id?: string
  key?: string
  order?: number
  priority?: number
}

export interface SlotProps {
  sessionId?: string
}

export type SlotComponent = (props: never) => unknown

export interface SessionFacts {
  blank?: boolean
  agentPreset?: string
  /** Where later hosts keep the preset. */
  projectionValues?: { agentPreset?: string }
}

export type Outcome = { ok: true; value: unknown } | { ok: false }

export interface Connection {
  rpc: {
    call(channel: string, endpoint: string, payload: unknown, signal?: AbortSignal): Promise<Outcome>
  }
}

/** The browser services that LongLoop uses. Each is there only inside an `inject` that names it. */
export interface ClientContext {
  inject(names: string[], start: (ctx: ClientContext) => void): unknown
  effect(start: () => Dispose): unknown
  connection: Connection
  slots: {
    inject(name: string, start: () => Dispose): unknown
    register(entry: SlotEntry, component: SlotComponent): Dispose
  }
  sessions: {
    list: Source<{ current?: string; byId: Record<string, SessionFacts> }>
  }
  locale: { getLocale(): { active: string }; subscribe(listener: () => void): Dispose }
  layout: { openDetails?(): void; closeDetails?(): void }
  sidebarRight: { openTab(kind: string): void; mounted?: Source<string | undefined> }
  sidebarRightTabs: { register(tab: object): Dispose }
}

/** Starts `start` once the services are up. An error there would replace the host's whole page, so it is only logged. */
export function withServices(ctx: ClientContext, names: string[], start: (ctx: ClientContext) => void): void {
  ctx.inject(names, (inner) => {
    try {
      start(inner)
    } catch (error) {
      console.error('LongLoop could not start a part of its interface.', error)
    }
  })
}
