import { useSignal } from '@preact/signals'
import type { ComponentType } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { MemoryTab, SkillsTab } from '../knowledge/shelves.tsx'
import { TasksTab } from '../knowledge/tasks.tsx'
import { language, t } from '../locale/index.ts'
import { RunTab } from '../run/run-tab.tsx'
import { closeConsole, hostTab, page, type Tab, tab, TABS } from '../state/navigation.ts'
import { session } from '../state/session.ts'
import { askToNotify, permission } from '../strip/notification.ts'
import { Boundary } from '../ui/boundary.tsx'
import { Button } from '../ui/button.tsx'
import { AgentsTab } from './agents.tsx'
import { HistoryTab } from './history.tsx'

const PANELS: Record<Tab, ComponentType> = {
  run: RunTab,
  history: HistoryTab,
  tasks: TasksTab,
  memory: MemoryTab,
  skills: SkillsTab,
  agents: AgentsTab,
}

function moveBetweenTabs(event: KeyboardEvent): void {
  const index = TABS.indexOf(tab.value)
  const target = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key]
  const next = target === undefined ? undefined : TABS.at(target % TABS.length)
  if (!next) return
  event.preventDefault()
  tab.value = next
  document.getElementById(`ll-tab-${next}`)?.focus()
}

function Tabs() {
  return (
    <div class="ll-tabs" role="tablist" aria-label={t('console')} onKeyDown={moveBetweenTabs}>
      {TABS.map((name) => (
        <button
          key={name}
          type="button"
          role="tab"
          id={`ll-tab-${name}`}
          aria-selected={tab.value === name}
          aria-controls="ll-panel"
          tabIndex={tab.value === name ? 0 : -1}
          onClick={() => (tab.value = name)}
        >
          {t(`tab.${name}`)}
        </button>
      ))}
    </div>
  )
}

/** A tab in which something has been typed stays alive while hidden, so that looking at another loses nothing. */
function Panels() {
  const ref = useRef<HTMLDivElement>(null)
  const typedIn = useSignal<Tab[]>([])
  useLayoutEffect(() => {
    ref.current?.scrollTo(0, 0)
    // The button that led here is gone, and the keyboard's place with it.
    const focused = document.activeElement
    if (focused === document.body || !focused?.checkVisibility()) ref.current?.focus({ preventScroll: true })
  }, [tab.value, page.value])
  const keep = (name: Tab) => !typedIn.value.includes(name) && (typedIn.value = [...typedIn.value, name])
  return (
    <div
      ref={ref}
      id="ll-panel"
      class="ll-panel"
      role="tabpanel"
      aria-labelledby={`ll-tab-${tab.value}`}
      tabIndex={0}
    >
      {TABS.filter((name) => name === tab.value || typedIn.value.includes(name)).map((name) => {
        const Panel = PANELS[name]
        return (
          <div key={name} class="ll-stack ll-loose" hidden={name !== tab.value} onInput={() => keep(name)}>
            <Boundary>
              <Panel />
            </Boundary>
          </div>
        )
      })}
    </div>
  )
}

function closeOnEscape(event: KeyboardEvent): void {
  const isInForm = event.target instanceof Element && event.target.closest('form') !== null
  if (event.key === 'Escape' && !isInForm) closeConsole()
}

export function Console() {
  return (
    <aside class="ll-console" lang={language.value} aria-label={t('console')} onKeyDown={closeOnEscape}>
      <div class="ll-row ll-title">
        <h2 class="ll-grow">{t('console')}</h2>
        {permission.value === 'default' && <Button icon="bell" label={t('notifyMe')} onClick={askToNotify} />}
        {!hostTab.value && <Button icon="close" label={t('close')} onClick={closeConsole} />}
      </div>
      <Tabs />
      <Panels key={session.value} />
    </aside>
  )
}
