import { useLayoutEffect } from 'react'
import { Console } from '../console/console.tsx'
import { t } from '../locale/index.ts'
import { focusConsole, hostTab, shownTab } from '../state/navigation.ts'
import type { ClientContext, SlotProps } from './context.ts'
import { fillSlot, rendering, seat } from './slot.tsx'

const TAB = 'longloop'

interface TabProps extends SlotProps {
  useTabInfo(this: void): { tab: { visible: boolean; actions: { close(): void } } }
}

const Seat = seat('ll-fill', rendering(Console))

/** A tab that the host brings back by itself must not take the keyboard. */
let isAskedFor = false

function TabBody(props: TabProps): unknown {
  const { visible, actions } = props.useTabInfo().tab
  const body = Seat(props)
  useLayoutEffect(() => {
    if (!visible) return undefined
    shownTab.value = actions
    if (isAskedFor) focusConsole()
    isAskedFor = false
    return () => {
      if (shownTab.peek() === actions) shownTab.value = undefined
    }
  }, [visible, actions])
  return body
}

/** Makes the console a tab of the host's right sidebar. */
export function placeInTab(ctx: ClientContext): void {
  const title = () => 'LongLoop'
  const guide = [{ id: TAB, order: 60, title, description: () => t('start.intro') }]
  // Kept mounted, so that looking at another tab loses nothing typed.
  ctx.effect(() => ctx.sidebarRightTabs.register({ id: TAB, kind: TAB, title, guide, keepMounted: true }))
  fillSlot(ctx, { name: 'sidebar.right.pane.tab', key: TAB }, TabBody)
  ctx.effect(() => {
    hostTab.value = {
      open() {
        isAskedFor = true
        ctx.sidebarRight.openTab(TAB)
      },
    }
    return () => (hostTab.value = undefined)
  })
}
