import { effect, signal } from '@preact/signals'
import type { Headline } from 'longloop/console'
import { needsPerson, statusOf, whyOf } from '../run/status.ts'
import { glance } from '../state/glance.ts'
import { openConsole } from '../state/navigation.ts'

/** A page that is not served securely has no notifications. */
export const permission = signal('Notification' in globalThis ? Notification.permission : 'denied')

export async function askToNotify(): Promise<void> {
  if (permission.peek() === 'default') permission.value = await Notification.requestPermission()
}

function notify(run: Headline): void {
  const body = whyOf(run) ?? run.objective
  try {
    // The tag makes one notification of those that several tabs raise.
    const notification = new Notification(`LongLoop: ${statusOf(run).label}`, {
      body,
      tag: `${run.id} ${run.state} ${run.round}`,
    })
    notification.addEventListener('click', () => {
      window.focus()
      openConsole({ name: 'run' })
    })
  } catch {
    // Phones allow notifications only from a service worker.
    permission.value = 'denied'
  }
}

const situationOf = (run?: Headline) => `${run?.id} ${run?.state} ${run?.wait?.on}`

/** Tells a person who is looking elsewhere that the Run has come to need them, or is done. */
export function notifyWhenNeeded(): () => void {
  let last: string | undefined
  return effect(() => {
    const { view } = glance.value
    const run = view?.run
    const isNews = last !== undefined && last !== situationOf(run)
    last = view && situationOf(run)
    if (!run || !isNews || document.hasFocus() || permission.peek() === 'denied') return
    if (Notification.permission === 'granted' && (needsPerson(run) || run.state === 'done')) notify(run)
  })
}
