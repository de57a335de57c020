import { z } from 'zod'
import { keyOf, parse, Text, validate } from '../schema/index.ts'
import { failureOf, LIMITS, LongLoopError, oneLine } from '../util/index.ts'
import { changedMeanwhile, readText, revisionOf, type TextFile, writeText } from './files.ts'
import { moveBefore } from './order.ts'

const PATH = '.longloop/tasks.json'
const PRIORITIES = 'must be from 0 (most urgent) to 3'

export const BoardFields = z.object({
  title: Text,
  status: z.enum(['pending', 'in-progress', 'blocked', 'done']).default('pending'),
  priority: z.int().min(0, PRIORITIES).max(3, PRIORITIES).default(2),
  owner: z.string().nullish(),
})
export type BoardFields = z.infer<typeof BoardFields>

const StoredBoard = z.object({
  tasks: z
    .array(BoardFields.extend({ id: z.union([Text, z.int()]).optional(), order: z.number().optional() }))
    .max(LIMITS.tasks, `must hold at most ${LIMITS.tasks} tasks`),
})

export interface BoardTask extends BoardFields {
  id: string
  /** Of this task alone, so that an edit to another on disk is no conflict. */
  revision: string
}

type Stored = Record<string, unknown>

interface Row {
  task: BoardTask
  /** The task as the file has it, with fields that LongLoop does not know. */
  stored: Stored
}

interface Board {
  file?: TextFile
  /** The keys around the list; absent where the file is a bare list. */
  wrapper?: Stored
  /** In board order. */
  rows: Row[]
}

const broken = (problem: string) => new LongLoopError('bad-input', `${PATH}: ${problem}`)

const { rawJSON } = JSON as JSON & { rawJSON: (text: string) => unknown }

/** Another tool's 64-bit id would lose its last digits on the way through a number. */
const keepDigits = (_: string, value: unknown, context?: { source: string }) =>
  context && typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER
    ? rawJSON(context.source)
    : value

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text, keepDigits)
  } catch (error) {
    throw broken(`not valid JSON. ${oneLine(failureOf(error).message)}`)
  }
}

const highestNumber = (ids: unknown[]) =>
  Math.max(0, ...ids.map((id) => Number(/^T(\d{1,9})$/.exec(String(id))?.[1] ?? 0)))

function load(workspace: string): Board {
  const file = readText(workspace, PATH)
  const json = file?.text.trim() ? parseJson(file.text) : { tasks: [] }
  const document = (Array.isArray(json) ? { tasks: json } : json) as { tasks: Stored[] }
  const result = validate(StoredBoard, document)
  if ('problems' in result) {
    const problems = result.problems.map(({ path, message }) => `${keyOf(path) || 'the file'} ${message}`)
    throw broken(problems.slice(0, 5).join('; '))
  }
  let highest = highestNumber(result.value.tasks.map(({ id }) => id))
  const seen = new Set<string>()
  const rows = result.value.tasks.map(({ id: given, order = Number.MAX_VALUE, ...fields }, index) => {
    const id = String(given ?? `T${++highest}`)
    if (seen.has(id)) throw broken(`two tasks have the id ${id}`)
    seen.add(id)
    const task = { id, ...fields, revision: revisionOf(JSON.stringify(fields)) }
    return { task, order, stored: { id, ...document.tasks[index] } }
  })
  rows.sort((a, b) => a.order - b.order)
  return { file, wrapper: Array.isArray(json) ? undefined : document, rows }
}

function save(workspace: string, { file, wrapper }: Board, stored: Stored[]): void {
  const tasks = stored.map((task, index) => ({ ...task, owner: task.owner ?? undefined, order: index + 1 }))
  writeText(workspace, PATH, `${JSON.stringify(wrapper ? { ...wrapper, tasks } : tasks, null, 2)}\n`, file)
}

/** Swaps one task for what `replace` returns, unless it is no longer at `revision`. */
function replaceTask(workspace: string, target: TaskRef, replace: (stored: Stored) => Stored[]): void {
  const board = load(workspace)
  const row = board.rows.find(({ task }) => task.id === target.id)
  if (row?.task.revision !== target.revision) throw changedMeanwhile(`Task ${target.id}`)
  const tasks = board.rows.flatMap((other) => (other === row ? replace(row.stored) : [other.stored]))
  save(workspace, board, tasks)
}

type TaskRef = Pick<BoardTask, 'id' | 'revision'>
type FieldsInput = z.input<typeof BoardFields>

/** The workspace's task board. Every call reads the file anew, and a broken file is never written. */
export const board = {
  list: (workspace: string): BoardTask[] => load(workspace).rows.map(({ task }) => task),

  create(workspace: string, fields: FieldsInput): string {
    const current = load(workspace)
    if (current.rows.length >= LIMITS.tasks)
      throw new LongLoopError('refused', `The board is full: it holds at most ${LIMITS.tasks} tasks.`)
    const id = `T${highestNumber(current.rows.map(({ task }) => task.id)) + 1}`
    const added = { id, ...parse(BoardFields, fields, 'the task') }
    save(workspace, current, [...current.rows.map(({ stored }) => stored), added])
    return id
  },

  edit(workspace: string, target: TaskRef, fields: FieldsInput): void {
    replaceTask(workspace, target, (stored) => [
      { ...stored, ...parse(BoardFields, { ...stored, ...fields }, 'the task') },
    ])
  },

  remove: (workspace: string, target: TaskRef): void => replaceTask(workspace, target, () => []),

  move(workspace: string, id: string, before?: string): void {
    const current = load(workspace)
    const byId = new Map(current.rows.map(({ task, stored }) => [task.id, stored]))
    const tasks = moveBefore([...byId.keys()], id, before).map((key) => ({ ...byId.get(key) }))
    save(workspace, current, tasks)
  },
}
