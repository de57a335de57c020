import { batch, computed, signal } from '@preact/signals'
import type { Answer, Arguments, Op } from 'longloop/console'
import { request } from '../host/channel.ts'
import type { SessionFacts } from '../host/context.ts'
import { resetNavigation } from './navigation.ts'

/** The session on screen. */
export const session = signal<string>()

export const knownSessions = signal<Record<string, SessionFacts>>({})
export const sessionFacts = computed(() => knownSessions.value[session.value ?? ''])

export function enterSession(id: string | undefined): void {
  if (id === session.peek()) return
  batch(() => {
    session.value = id
    resetNavigation()
  })
}

/** Goes up after each request that may have changed something, so that every view looks again at once. */
export const changes = signal(0)

export async function ask<Name extends Op>(op: Name, args: Arguments<Name>): Promise<Answer<Name>> {
  try {
    return await request(session.peek() ?? '', op, args)
  } finally {
    changes.value++
  }
}
