import { z } from 'zod'
import { parse } from '../schema/parse.ts'
import type { Context } from './plugin.ts'
import { type Agent, cwdOf, type Execution, service } from './shapes.ts'

/** The session that a tool or a piece of prompt is serving. */
export interface Served {
  session: string
  cwd: string
}

const servedBy = (agent: Agent): Served => ({ session: agent.id, cwd: cwdOf(agent) })

export interface ToolContext extends Served {
  signal: AbortSignal
  endTurn(): void
}

export interface Tool<Schema extends z.ZodType = z.ZodType> {
  name: string
  description: string
  parameters: Schema
  /** Returns the reply, or throws what the model should be told. */
  run(args: z.output<Schema>, context: ToolContext): string | Promise<string>
}

/** Bounds are enforced when the call is parsed; in the schema they would be sent with every request. */
const UNSENT = new Set([
  '$schema',
  'additionalProperties',
  'pattern',
  'minItems',
  'maxItems',
  'minimum',
  'maximum',
  'default',
])

export const jsonSchemaOf = (schema: z.ZodType): Record<string, unknown> =>
  JSON.parse(
    JSON.stringify(z.toJSONSchema(schema, { io: 'input' }), (key, value: unknown) =>
      UNSENT.has(key) ? undefined : value,
    ),
  ) as Record<string, unknown>

export function registerTool(ctx: Context, tool: Tool): void {
  service(ctx, 'tools').register({
    name: tool.name,
    description: tool.description,
    parameters: jsonSchemaOf(tool.parameters),
    output: {
      schema: { type: 'string' },
      render: (_args: unknown, text: string) => [{ type: 'text', text }],
    },
    async execute(args: unknown, execution: Execution) {
      const { agent, signal } = execution
      if (!agent) throw new Error(`${tool.name} needs a session.`)
      const context = { ...servedBy(agent), signal, endTurn: () => execution.concludeTurn() }
      return tool.run(parse(tool.parameters, args, 'The arguments'), context)
    },
  })
}

/**
 * Adds text to every request: a `section` is part of the system prompt, and a `context` is appended
 * to the conversation whenever it changes.
 */
export function registerPrompt(
  ctx: Context,
  { kind, name, order }: { kind: 'section' | 'context'; name: string; order: number },
  text: (served: Served) => string,
): void {
  const prompt = service(ctx, 'systemPrompt')
  const valueFor = ({ agent }: { agent?: Agent }) => (agent ? text(servedBy(agent)) : '')
  // The host reads `{{ }}` in a part as a template, but inserts a variable's value as it is.
  prompt.variable(name, valueFor)
  prompt[kind]({ name, order, text: (context) => (valueFor(context) ? `{{${name}}}` : '') })
}
