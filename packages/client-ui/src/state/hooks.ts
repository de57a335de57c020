import { useSignal } from '@preact/signals'
import type { Headline } from 'longloop/console'
import type { Gauge } from 'longloop/run'
import { useEffect } from 'preact/hooks'
import type { Remote } from './poll.ts'

export interface Action {
  busy: boolean
  error?: Error
  /** Resolves to whether the work succeeded. While some is under way, more is ignored. */
  attempt(work: () => Promise<unknown>): Promise<boolean>
  clear(): void
}

export function useAction(): Action {
  const state = useSignal<{ busy: boolean; error?: Error }>({ busy: false })
  return {
    ...state.value,
    clear: () => void (state.value = { busy: false }),
    async attempt(work) {
      if (state.peek().busy) return false
      state.value = { busy: true }
      try {
        await work()
        state.value = { busy: false }
      } catch (error) {
        state.value = { busy: false, error: error as Error }
      }
      return !state.peek().error
    },
  }
}

/** Asks once, when the component appears. */
export function useAnswer<View>(load: () => Promise<View>): Remote<View> {
  const remote = useSignal<Remote<View>>({})
  useEffect(() => {
    load().then(
      (view) => (remote.value = { view }),
      (error: Error) => (remote.value = { error }),
    )
  }, [])
  return remote.value
}

/** The Run's gauges, with the time kept current between polls. */
export function useGauges({ gauges, clockFrom }: Headline): Gauge[] {
  const now = useSignal(Date.now())
  useEffect(() => {
    const timer = clockFrom === undefined ? undefined : setInterval(() => (now.value = Date.now()), 1000)
    return () => clearInterval(timer)
  }, [clockFrom === undefined])
  const elapsed = clockFrom === undefined ? 0 : Math.max(0, now.value - clockFrom)
  return gauges.map((gauge) => (gauge.name === 'time' ? { ...gauge, used: gauge.used + elapsed } : gauge))
}
