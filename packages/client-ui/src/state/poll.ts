import type { ReadonlySignal, Signal } from '@preact/signals'
import type { Arguments, Polled, Views } from 'longloop/console'
import { request } from '../host/channel.ts'

export const PACE_MS = { live: 500, idle: 750, slow: 3000, backstop: 5000, hidden: 20_000 }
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
  /** Each change of this is a reason to look at once. */
  cue: ReadonlySignal<unknown>
  pace(): number
}

/** Short polls, one at a time: a held request for each tab would use up the browser's connections. */
export function poll<Name extends keyof Views>(target: Poll<Name>): () => void {
  const { into } = target
  const stopped = new AbortController()
  let since: string | undefined
  let timer: ReturnType<typeof setTimeout> | undefined
  let isLooking = false
  let isCued = false

  async function fetchView(): Promise<Remote<Views[Name]> | undefined> {
    const deadline = AbortSignal.any([stopped.signal, AbortSignal.timeout(TIMEOUT_MS)])
    try {
      const answer = await request(target.session, target.op, { ...target.args, since }, deadline)
      const { revision, view } = answer as Polled<Views[Name]>
      since = revision
      return view && { view }
    } catch (error) {
      since = undefined
      return { view: into.peek().view, error: error as Error }
    }
  }

  /** A cue never cancels the request under way, or a slow host would not get to answer any. */
  async function look(): Promise<void> {
    isCued = isLooking
    if (isLooking) return
    clearTimeout(timer)
    isLooking = true
    const news = await fetchView()
    isLooking = false
    if (stopped.signal.aborted) return
    if (news) into.value = news
    if (isCued) return look()
    const pace = into.peek().error ? PACE_MS.slow : target.pace()
    timer = setTimeout(lookNow, document.hidden ? PACE_MS.hidden : pace)
  }

  const lookNow = () => void look()
  document.addEventListener('visibilitychange', lookNow, { signal: stopped.signal })
  const unsubscribe = target.cue.subscribe(lookNow)
  return () => {
    unsubscribe()
    clearTimeout(timer)
    stopped.abort()
  }
}
