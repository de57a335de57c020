import { computed, effect, untracked } from '@preact/signals'
import { type ComponentType, render } from 'preact'
import { createElement, useLayoutEffect, useRef } from 'react'
import { session } from '../state/session.ts'
import { Boundary } from '../ui/boundary.tsx'
import type { ClientContext, SlotComponent, SlotEntry, SlotProps } from './context.ts'
import { enterUnlessTold } from './sessions.ts'

/** Fills an element, and returns the way to empty it. */
export type Occupant = (element: HTMLElement) => () => void

export const rendering =
  (View: ComponentType): Occupant =>
  (element) => {
    render(
      <Boundary>
        <View />
      </Boundary>,
      element,
    )
    return () => render(null, element)
  }

/**
 * A React component that does nothing but hand its element to `occupy`. The host also mounts the slots of sessions
 * that are hidden, or shown beside the main one; those stay empty.
 */
export function seat(className: string, occupy: Occupant): (props: SlotProps) => unknown {
  return function Seat({ sessionId }) {
    const ref = useRef<HTMLElement>(null)
    useLayoutEffect(() => {
      if (sessionId !== undefined) enterUnlessTold(sessionId)
      const isOurs = computed(() => sessionId === undefined || sessionId === session.value)
      return effect(() => (isOurs.value ? untracked(() => occupy(ref.current as HTMLElement)) : undefined))
    }, [sessionId])
    return createElement('div', { ref, className: `ll ${className}` })
  }
}

/** Takes a slot for as long as the host declares it. */
export function fillSlot({ slots }: ClientContext, entry: SlotEntry, component: SlotComponent): void {
  slots.inject(entry.name, () => slots.register(entry, component))
}
