import { clip, oneLine } from '../util/index.ts'
import { board, type BoardTask } from './board.ts'
import { memory } from './memory.ts'

const MAX_ENTRIES = 20

export interface KnowledgeIndex {
  /** Open tasks, most urgent first, then in board order. */
  tasks: Omit<BoardTask, 'revision'>[]
  notes: { name: string; path: string; firstLine: string }[]
}

function openTasks(workspace: string): KnowledgeIndex['tasks'] {
  return board
    .list(workspace)
    .filter(({ status }) => status !== 'done')
    .sort((a, b) => a.priority - b.priority)
    .slice(0, MAX_ENTRIES)
    .map(({ id, title, status, priority, owner }) => ({
      id: clip(oneLine(id), 40),
      title: clip(oneLine(title), 160),
      status,
      priority,
      owner: owner ? clip(oneLine(owner), 40) : undefined,
    }))
}

function firstNotes(workspace: string): KnowledgeIndex['notes'] {
  const notes = []
  for (const { name, summary, problem } of memory.items(workspace)) {
    if (!problem) notes.push({ name, path: memory.pathOf(name), firstLine: summary })
    if (notes.length === MAX_ENTRIES) break
  }
  return notes
}

function orNone<Item>(read: () => Item[]): Item[] {
  try {
    return read()
  } catch {
    return []
  }
}

/** What the prompt lists. It never throws, since a broken file must not end a turn; the console reports it. */
export const knowledgeIndex = (workspace: string): KnowledgeIndex => ({
  tasks: orNone(() => openTasks(workspace)),
  notes: orNone(() => firstNotes(workspace)),
})
