import type { AmendmentInput, IntentInput } from 'longloop/schema'
import { ask } from './session.ts'

/** By id, so that a click never reaches a Run that replaced the one on screen. */
export const send = (id: string, intent: IntentInput) => ask('send', { id, intent })

export const amend = (id: string, ...amendments: AmendmentInput[]) => send(id, { kind: 'amend', amendments })
