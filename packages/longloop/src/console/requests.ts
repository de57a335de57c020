import { z } from 'zod'
import { BoardFields } from '../knowledge/board.ts'
import { type ContractInput, type IntentInput, RunId, SnapshotRef, Text } from '../schema/index.ts'
import { LIMITS } from '../util/limits.ts'

const Shelf = z.enum(['memory', 'skills'])
export type ShelfName = z.infer<typeof Shelf>

const key = z.string().max(200)
/** The revision of the view that the page already has. */
const since = key.optional()
const task = { id: key, revision: key }
const item = { shelf: Shelf, name: key }

/** The Control validates these itself, and takes them as a person wrote them. */
const asWritten = <Input>() => z.custom<Input>((value) => value instanceof Object, 'must be a set of keys')

const request = <Op extends string, Shape extends z.ZodRawShape>(op: Op, shape: Shape) =>
  z.strictObject({ op: z.literal(op), session: key, ...shape })

/** All that the page can ask. It names a session and never a path: the host knows the session's workspace. */
export const ConsoleRequest = z.discriminatedUnion(
  'op',
  [
    request('glance', { since }),
    request('run', {
      since,
      id: RunId,
      moments: z.int().positive().max(100_000).default(20),
      rounds: z.int().positive().max(LIMITS.rounds).default(5),
    }),
    request('history', { since }),
    request('agents', { since }),
    request('tasks', { since }),
    request('shelf', { since, shelf: Shelf }),

    request('start', { contract: asWritten<ContractInput>(), manual: z.boolean().default(false) }),
    request('dismiss', {}),
    request('send', { id: RunId, intent: asWritten<IntentInput>() }),
    request('diff', { id: RunId, snapshot: SnapshotRef.optional() }),
    request('handoff', { id: RunId }),
    request('save-as-skill', { id: RunId }),

    request('create-task', { fields: BoardFields }),
    request('edit-task', { ...task, fields: BoardFields }),
    request('remove-task', task),
    request('move-task', { id: key, before: key.optional() }),

    request('create-item', { ...item, text: z.string() }),
    request('create-skill', { name: key, description: Text, body: z.string() }),
    request('read-item', item),
    request('edit-item', { ...item, revision: key, text: z.string() }),
    request('remove-item', { ...item, revision: key }),
    request('move-item', { ...item, before: key.optional() }),
  ],
  'is not something the console can ask',
)
export type ConsoleRequest = z.infer<typeof ConsoleRequest>
export type Op = ConsoleRequest['op']

/** What a request carries apart from its `op` and its session. */
export type Arguments<Name extends Op> = Omit<
  Extract<z.input<typeof ConsoleRequest>, { op: Name }>,
  'op' | 'session'
>
