import { effect } from '@preact/signals'
import { connect } from './host/channel.ts'
import { type ClientContext, withServices } from './host/context.ts'
import { placeConsole } from './host/placement.ts'
import { followSessions } from './host/sessions.ts'
import { fillSlot, rendering, seat } from './host/slot.tsx'
import { language } from './locale/index.ts'
import { followGlance } from './state/glance.ts'
import { Light } from './strip/light.tsx'
import { notifyWhenNeeded } from './strip/notification.ts'
import { Strip } from './strip/strip.tsx'
import { addStyles } from './styles/index.ts'

function followLanguage({ locale }: ClientContext): () => void {
  const copy = () => void (language.value = locale.getLocale().active.startsWith('zh') ? 'zh' : 'en')
  copy()
  return locale.subscribe(copy)
}

function start(ctx: ClientContext): void {
  connect(ctx.connection)
  ctx.effect(addStyles)
  ctx.effect(() => effect(followGlance))
  ctx.effect(notifyWhenNeeded)
  const entry = { id: 'longloop', order: 5 }
  fillSlot(ctx, { ...entry, name: 'conversation.input.dock' }, seat('ll-dock', rendering(Strip)))
  fillSlot(
    ctx,
    { ...entry, name: 'conversation.session.header.utilities' },
    seat('ll-utility', rendering(Light)),
  )
  placeConsole(ctx)
}

/** Asks for no service up front: one that is missing would fail the host's whole page. */
export function apply(ctx: ClientContext): void {
  withServices(ctx, ['locale'], (inner) => inner.effect(() => followLanguage(inner)))
  followSessions(ctx)
  withServices(ctx, ['slots', 'connection'], start)
}
