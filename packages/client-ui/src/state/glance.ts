import { computed, signal } from '@preact/signals'
import type { Glance } from 'longloop/console'
import { PACE_MS, poll, type Remote } from './poll.ts'
import { session, sessionFacts } from './session.ts'

/** The one view that is polled while the console is closed. */
export const glance = signal<Remote<Glance>>({})

const preset = computed(() => (sessionFacts.value?.projectionValues ?? sessionFacts.value)?.agentPreset)

/** Whether LongLoop has any business on this session's screen. */
export const isRelevant = computed(() => {
  const { view, error } = glance.value
  return view ? view.canWork || view.run !== undefined : error !== undefined && preset.value === 'longloop'
})

/** Run as an effect: it starts again with each session, and when an empty one changes its preset. */
export function followGlance(): (() => void) | undefined {
  const [id] = [session.value, preset.value]
  glance.value = {}
  const pace = () => (isRelevant.peek() ? PACE_MS.live : PACE_MS.slow)
  return id === undefined ? undefined : poll({ session: id, op: 'glance', args: {}, into: glance, pace })
}
