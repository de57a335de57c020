import type { Agent } from './shapes.ts'

/** The tools that open a dialog, and wait for a person. */
export const ASKING_TOOLS = new Set(['ask_user_question', 'exit_plan_mode'])

/** What each agent's turn waits on a person for. It is kept for every session, as a Run may come to one later. */
export const openQuestions = new WeakMap<Agent, string>()

export function questionOf(args: unknown): string {
  const { questions, plan } = args as { questions?: { question?: string }[]; plan?: string }
  if (plan) return 'The session is in plan mode, and the agent asks you to approve its plan.'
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
