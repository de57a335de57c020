import { batch, computed, signal } from '@preact/signals'
import type { SnapshotRef } from 'longloop/schema'

export const TABS = ['run', 'history', 'tasks', 'memory', 'skills', 'agents'] as const
export type Tab = (typeof TABS)[number]

/** What the Run tab shows. Without an `id`, the workspace's current Run. */
export type Page =
  | { name: 'run'; id?: string }
  | { name: 'start'; objective?: string }
  | { name: 'handoff'; id: string }
  | { name: 'diff'; id: string; snapshot?: SnapshotRef }

export const tab = signal<Tab>('run')
export const page = signal<Page>({ name: 'run' })

/** Set where the host has a sidebar tab for the console. */
export const hostTab = signal<{ open(): void }>()
/** That tab, while it can be seen. */
export const shownTab = signal<{ close(): void }>()
/** Whether the console is open in a place of its own, on a host without such tabs. */
export const isOpen = signal(false)
export const isShown = computed(() => isOpen.value || shownTab.value !== undefined)

let opener: Element | null = null

export function show(next: Page): void {
  batch(() => {
    tab.value = 'run'
    page.value = next
  })
}

export const focusConsole = () =>
  document.getElementById(`ll-tab-${tab.peek()}`)?.focus({ preventScroll: true })

export function openConsole(next?: Page): void {
  if (next) show(next)
  if (isShown.value) return
  opener = document.activeElement
  if (hostTab.value) hostTab.value.open()
  else isOpen.value = true
}

export function closeConsole(): void {
  isOpen.value = false
  shownTab.value?.close()
  const target = opener?.isConnected ? opener : document.querySelector('.ll-strip button')
  if (target instanceof HTMLElement) target.focus()
}

export function resetNavigation(): void {
  isOpen.value = false
  show({ name: 'run' })
}
