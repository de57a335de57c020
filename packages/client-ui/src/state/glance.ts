import { computed, signal } from '@preact/signals'
import type { Glance } from 'longloop/console'
import { isDriven } from 'longloop/run/states'
import { PACE_MS, poll, type Remote } from './poll.ts'
import { changes, session, sessionFacts } from './session.ts'

/** The one view that is polled while the console is closed, and the only one that is polled often. */
export const glance = signal<Remote<Glance>>({})

const preset = computed(() => (sessionFacts.value?.projectionValues ?? sessionFacts.value)?.agentPreset)

/** Whether LongLoop has any business on this session's screen. */
export const isRelevant = computed(() => {
  const { view, error } = glance.value
  return view ? view.canWork || view.run !== undefined : error !== undefined && preset.value === 'longloop'
})

function pace(): number {
  if (!isRelevant.peek()) return PACE_MS.slow
  const run = glance.peek().view?.run
  return run && isDriven(run.state) ? PACE_MS.live : PACE_MS.idle
}

/** Run as an effect: it starts again with each session, and when an empty one changes its preset. */
export function followGlance(): (() => void) | undefined {
  const [id] = [session.value, preset.value]
  glance.value = {}
  return id === undefined
    ? undefined
    : poll({ session: id, op: 'glance', args: {}, into: glance, cue: changes, pace })
}
