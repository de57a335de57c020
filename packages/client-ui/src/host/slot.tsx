import { type ComponentType, render } from 'preact'
import { createElement, useLayoutEffect, useRef } from 'react'
import { enterSession } from '../state/session.ts'
import { Boundary } from '../ui/boundary.tsx'
import type { ClientContext, SlotComponent, SlotEntry } from './context.ts'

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

/** A React component that does nothing but hand its element to `occupy`. */
export function seat(className: string, occupy: Occupant): SlotComponent {
  return function Seat({ sessionId }) {
    const ref = useRef<HTMLElement>(null)
    useLayoutEffect(() => {
      if (sessionId !== undefined) enterSession(sessionId)
    }, [sessionId])
    useLayoutEffect(() => (ref.current ? occupy(ref.current) : undefined), [])
    return createElement('div', { ref, className: `ll ${className}` })
  }
}

/** Takes a slot for as long as the host declares it. */
export function fillSlot({ slots }: ClientContext, entry: SlotEntry, component: SlotComponent): void {
  slots.inject(entry.name, () => slots.register(entry, component))
}
