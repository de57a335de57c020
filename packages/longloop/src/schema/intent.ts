import { z } from 'zod'
import { Amendment, BudgetRequest, Mode } from './contract.ts'
import { Count, Text } from './scalars.ts'

/** A round's tree (0 is the start), the best one, or the one that the last restore replaced. */
export const SnapshotRef = z.union([Count, z.enum(['best', 'undo'])])
export type SnapshotRef = z.infer<typeof SnapshotRef>

const intent = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.strictObject({ kind: z.literal(kind), ...shape })

/** Something a person wants done to a Run, from any interface and any process. */
export const Intent = z.discriminatedUnion('kind', [
  intent('confirm', {}),
  intent('pause', {}),
  /** A limit given is the new total. */
  intent('resume', { budget: BudgetRequest.optional(), answer: Text.optional(), mode: Mode.optional() }),
  /** Discards a draft. */
  intent('stop', { reason: Text.optional() }),
  intent('step', {}),
  intent('answer', { text: Text }),
  intent('steer', { text: Text }),
  intent('unpin', { id: Text }),
  intent('verify', {}),
  intent('amend', { amendments: z.array(Amendment).min(1) }),
  /** Accepts exactly what the verdict leaves to a person's review. */
  intent('accept', {}),
  intent('restore', { snapshot: SnapshotRef }),
])
export type Intent = z.infer<typeof Intent>
export type IntentInput = z.input<typeof Intent>
