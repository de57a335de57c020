import { batch, signal } from '@preact/signals'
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

/** Set where the host has a sidebar tab for the console, which it then opens and closes itself. */
export const hostTab = signal<{ open(): void }>()
export const isOpen = signal(false)

let opener: Element | null = null

export function show(next: Page): void {
  batch(() => {
    tab.value = 'run'
    page.value = next
  })
}

export function openConsole(next?: Page): void {
  if (next) show(next)
  if (hostTab.value) return hostTab.value.open()
  if (!isOpen.value) opener = document.activeElement
  isOpen.value = true
}

export function closeConsole(): void {
  isOpen.value = false
  const target = opener?.isConnected ? opener : document.querySelector('.ll-strip button')
  if (target instanceof HTMLElement) target.focus()
}

export function resetNavigation(): void {
  isOpen.value = false
  show({ name: 'run' })
}
