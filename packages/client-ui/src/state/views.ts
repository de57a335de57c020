import { computed, useSignal } from '@preact/signals'
import type { Arguments, Views } from 'longloop/console'
import { useEffect } from 'preact/hooks'
import { glance } from './glance.ts'
import { PACE_MS, poll, type Remote } from './poll.ts'
import { changes, session } from './session.ts'

const cue = computed(() => [changes.value, glance.value])

/** Asks again whenever the glance has news, and at `pace` for what the glance cannot tell. */
export function useView<Name extends keyof Views>(
  op: Name,
  args: Arguments<Name>,
  pace = PACE_MS.backstop,
): Remote<Views[Name]> {
  const into = useSignal<Remote<Views[Name]>>({})
  const id = session.value
  useEffect(
    () => (id === undefined ? undefined : poll({ session: id, op, args, into, cue, pace: () => pace })),
    [id, op, JSON.stringify(args)],
  )
  return into.value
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
