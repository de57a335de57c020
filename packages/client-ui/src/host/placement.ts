import { computed, effect, signal } from '@preact/signals'
import { Console } from '../console/console.tsx'
import { focusConsole, isOpen } from '../state/navigation.ts'
import { sessionFacts } from '../state/session.ts'
import { type ClientContext, withServices } from './context.ts'
import { placeInTab } from './sidebar-tab.ts'
import { fillSlot, type Occupant, rendering, seat } from './slot.tsx'

/** The host gives its details column no room in a narrower window. */
const WIDE_WINDOW = '(min-width: 1240px)'
const USABLE_COLUMN_PX = 240
/** The column slides open, so its width only counts once it has settled. */
const SETTLE_MS = 400

const column = signal<HTMLElement>()
const drawer = signal<HTMLElement>()
const isColumnCollapsed = signal(false)

const occupyColumn: Occupant = (element) => {
  let timer: ReturnType<typeof setTimeout>
  const measure = () => {
    clearTimeout(timer)
    timer = setTimeout(() => (isColumnCollapsed.value = element.offsetWidth < USABLE_COLUMN_PX), SETTLE_MS)
  }
  const observer = new ResizeObserver(measure)
  observer.observe(element)
  measure()
  column.value = element
  return () => {
    clearTimeout(timer)
    observer.disconnect()
    column.value = undefined
    isColumnCollapsed.value = false
  }
}

const occupyDrawer: Occupant = (element) => {
  drawer.value = element
  return () => (drawer.value = undefined)
}

function placeInColumn(ctx: ClientContext): void {
  const query = matchMedia(WIDE_WINDOW)
  const isWide = signal(query.matches)
  query.addEventListener('change', ({ matches }) => (isWide.value = matches))
  // The host keeps the column shut until the session's first turn.
  const isWanted = computed(() => isOpen.value && isWide.value && sessionFacts.value?.blank === false)
  ctx.slots.inject('details', () =>
    effect(() => {
      if (!isWanted.value) return undefined
      const release = ctx.slots.register({ name: 'details', priority: -10 }, seat('ll-fill', occupyColumn))
      ctx.layout.openDetails?.()
      return () => {
        release()
        ctx.layout.closeDetails?.()
      }
    }),
  )
}

/** One element moves between the column and the drawer, so that nothing typed is lost when the layout changes. */
function carryPanel(): () => void {
  const panel = Object.assign(document.createElement('div'), { className: 'll-fill' })
  const stopMoving = effect(() => {
    const home = isColumnCollapsed.value ? drawer.value : (column.value ?? drawer.value)
    if (!isOpen.value) return panel.remove()
    if (!home || home === panel.parentElement) return
    const focused = panel.querySelector<HTMLElement>(':focus')
    home.append(panel)
    if (focused) focused.focus({ preventScroll: true })
    else focusConsole()
  })
  const stopRendering = effect(() => (isOpen.value ? rendering(Console)(panel) : undefined))
  return () => {
    stopMoving()
    stopRendering()
  }
}

/** In a right-sidebar tab where the host has those; else in its details column, or a drawer where that is shut. */
export function placeConsole(ctx: ClientContext): void {
  withServices(ctx, ['slots', 'sidebarRight', 'sidebarRightTabs'], placeInTab)
  withServices(ctx, ['slots', 'layout'], placeInColumn)
  fillSlot(ctx, { name: 'shell.overlay', id: 'longloop-console' }, seat('ll-drawer', occupyDrawer))
  ctx.effect(carryPanel)
}
