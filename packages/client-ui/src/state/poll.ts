import { type Signal, useSignal } from '@preact/signals'
import type { Arguments, Polled, Views } from 'longloop/console'
import { useEffect } from 'preact/hooks'
import { request } from '../host/channel.ts'
import { changes, session } from './session.ts'

export const PACE_MS = { live: 500, slow: 3000, hidden: 20_000 }
const TIMEOUT_MS = 15_000

/** After an error, `view` is the last one that arrived. */
export interface Remote<View> {
  view?: View
  error?: Error
}

interface Poll<Name extends keyof Views> {
  session: string
  op: Name
  args: Arguments<Name>
  into: Signal<Remote<Views[Name]>>
  pace(): number
}

/** Short polls, one at a time: a held request for each tab would use up the browser's connections. */
export function poll<Name extends keyof Views>(target: Poll<Name>): () => void {
  const { into } = target
  let since: string | undefined
  let timer: ReturnType<typeof setTimeout> | undefined
  let current: AbortController | undefined

  function stop(): void {
    clearTimeout(timer)
    current?.abort()
  }

  async function look(): Promise<void> {
    stop()
    const { signal } = (current = new AbortController())
    const deadline = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)])
    try {
      const answer = await request(target.session, target.op, { ...target.args, since }, deadline)
      if (signal.aborted) return
      const { revision, view } = answer as Polled<Views[Name]>
      since = revision
      if (view) into.value = { view }
    } catch (error) {
      if (signal.aborted) return
      since = undefined
      into.value = { view: into.peek().view, error: error as Error }
    }
    const pace = into.peek().error ? PACE_MS.slow : target.pace()
    timer = setTimeout(lookNow, document.hidden ? PACE_MS.hidden : pace)
  }

  const lookNow = () => void look()
  document.addEventListener('visibilitychange', lookNow)
  const unsubscribe = changes.subscribe(lookNow)
  return () => {
    document.removeEventListener('visibilitychange', lookNow)
    unsubscribe()
    stop()
  }
}

export function useView<Name extends keyof Views>(
  op: Name,
  args: Arguments<Name>,
  pace = PACE_MS.live,
): Remote<Views[Name]> {
  const into = useSignal<Remote<Views[Name]>>({})
  const id = session.value
  useEffect(
    () => (id === undefined ? undefined : poll({ session: id, op, args, into, pace: () => pace })),
    [id, op, JSON.stringify(args)],
  )
  return into.value
}
