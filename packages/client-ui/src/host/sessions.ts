import { enterSession, knownSessions } from '../state/session.ts'
import { type ClientContext, type Source, withServices } from './context.ts'

let isToldByHost = false

function enterAsTold(id: string | undefined): void {
  isToldByHost = true
  enterSession(id)
}

/** On a host that does not tell, the session on screen is the last whose slot was mounted. */
export function enterUnlessTold(id: string): void {
  if (!isToldByHost) enterSession(id)
}

function follow<Value>(ctx: ClientContext, source: Source<Value>, copy: (value: Value) => void): void {
  copy(source.getSnapshot())
  ctx.effect(() => source.subscribe(() => copy(source.getSnapshot())))
}

/** Which session is on screen is told by the list of sessions or, on hosts that show several, by the sidebar. */
export function followSessions(ctx: ClientContext): void {
  withServices(ctx, ['sessions'], (inner) =>
    follow(inner, inner.sessions.list, (list) => {
      knownSessions.value = list.byId
      if ('current' in list) enterAsTold(list.current)
    }),
  )
  withServices(ctx, ['sidebarRight'], (inner) => {
    if (inner.sidebarRight.mounted) follow(inner, inner.sidebarRight.mounted, enterAsTold)
  })
}
