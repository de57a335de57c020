import { useSignal } from '@preact/signals'
import type { Headline } from 'longloop/console'
import type { Gauge } from 'longloop/run'
import { isClockRunning, timeSince } from 'longloop/run/budget'
import { useEffect } from 'preact/hooks'
import { glance } from './glance.ts'

/** The Run's gauges, with the time kept current between polls for as long as the host answers. */
export function useGauges(run: Headline): Gauge[] {
  const now = useSignal(Date.now())
  const isTicking = isClockRunning(run) && !glance.value.error
  useEffect(() => {
    const timer = isTicking ? setInterval(() => (now.value = Date.now()), 1000) : undefined
    return () => clearInterval(timer)
  }, [isTicking])
  const elapsed = timeSince(run, now.value)
  return run.gauges.map((gauge) => (gauge.name === 'time' ? { ...gauge, used: gauge.used + elapsed } : gauge))
}
