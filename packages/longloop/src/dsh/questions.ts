import type { Agent } from './shapes.ts'

export const ASK_TOOL = 'ask_user_question'

/** What each agent's turn waits on a person for. It is kept for every session, as a Run may come to one later. */
export const openQuestions = new WeakMap<Agent, string>()

export function questionOf(args: unknown): string {
  const { questions } = args as { questions?: { question?: string }[] }
  return (
    (Array.isArray(questions) && questions.map((item) => item?.question).join(' ')) ||
    'The agent has a question.'
  )
}

export interface Answers {
  answers?: { selected?: string[]; custom?: string }[]
}

/** What the person chose or typed in the host's dialog, a line for each question. */
export const answerOf = (value: Answers | null | undefined) =>
  (value?.answers ?? [])
    .map(({ selected = [], custom }) => [...selected, ...(custom ? [custom] : [])].join(', '))
    .join('\n')
    .trim()
