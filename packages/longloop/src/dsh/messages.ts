import type { Agent, Block, DshSession, Message } from './shapes.ts'

export const textOf = (content: readonly Block[]) =>
  content.flatMap(({ type, text }) => (type === 'text' && text ? [text] : [])).join('\n')

/** Session format 4 refuses the source that earlier formats require. */
const sourceFor = ({ header }: DshSession) =>
  (header.version ?? 0) >= 4 ? { kind: 'plugin:longloop' } : { kind: 'plugin', plugin: 'longloop' }

export function messageFor(
  session: DshSession,
  id: string,
  text: string,
  form: { form: 'instructions' } | { form: 'notice'; summary: string },
): Message {
  return { id, role: 'user', content: [{ type: 'text', text }], source: { ...sourceFor(session), ...form } }
}

export const isRoundMessage = ({ source }: Message) =>
  (source.kind === 'plugin:longloop' || source.plugin === 'longloop') && source.form === 'instructions'

/** A subagent's prompt has the same source as a person's message. */
export const isFromPerson = ({ session }: Agent, { source }: Message) =>
  source.kind === 'user' && session.header.origin !== 'subagent'
