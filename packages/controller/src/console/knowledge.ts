import type { ConsoleRequest } from 'longloop/console'
import { board, memory, scaffoldSkill, skills } from 'longloop/knowledge'

export const SHELVES = { memory, skills }

type KnowledgeRequest = Extract<ConsoleRequest, { op: `${string}-${'task' | 'item'}` | 'create-skill' }>

/** Reads or changes one task, note or skill. */
export function applyToKnowledge(workspace: string, request: KnowledgeRequest): unknown {
  switch (request.op) {
    case 'create-task':
      return board.create(workspace, request.fields)
    case 'edit-task':
      return board.edit(workspace, request, request.fields)
    case 'remove-task':
      return board.remove(workspace, request)
    case 'move-task':
      return board.move(workspace, request.id, request.before)
    case 'create-item':
      return SHELVES[request.shelf].create(workspace, request.name, request.text)
    case 'create-skill':
      return scaffoldSkill(workspace, request)
    case 'read-item':
      return SHELVES[request.shelf].read(workspace, request.name)
    case 'edit-item':
      return SHELVES[request.shelf].edit(workspace, request, request.text)
    case 'remove-item':
      return SHELVES[request.shelf].remove(workspace, request)
    case 'move-item':
      return SHELVES[request.shelf].move(workspace, request.name, request.before)
  }
}
