import type { knowledgeIndex } from 'longloop/knowledge'
import { bullets } from './contract.ts'

/** The board and the memory notes by name. Empty where the workspace has neither. */
export const knowledgeText = ({ tasks, notes }: ReturnType<typeof knowledgeIndex>): string =>
  [
    ...bullets(
      'Open tasks on the workspace board (.longloop/tasks.json, which you may edit)',
      tasks.map(
        ({ title, status, priority, owner }) =>
          `${title} (${status}, priority ${priority}${owner ? `, ${owner}` : ''})`,
      ),
    ),
    ...bullets(
      'Workspace memory (read a note when it bears on your work; you may add more)',
      notes.map(({ path, firstLine }) => `${path}: ${firstLine}`),
    ),
  ].join('\n')
