import type { Context } from './plugin.ts'
import type { Agent } from './shapes.ts'

export interface Invocation {
  /** Exactly what was typed after the command's name. */
  line: string
  session: string
  workspace: string
  signal: AbortSignal
}

export interface SlashCommand {
  name: string
  description: string
  hint: string
  handle: (invocation: Invocation) => Promise<{ ok: boolean; text: string }>
}

interface Commands {
  register(definition: {
    name: string
    description: string
    input: { hint: string }
    handler(call: {
      agent: Agent
      rawInput: string
      signal: AbortSignal
    }): Promise<{ kind: 'success' | 'error'; text: string }>
  }): unknown
}

/** The row must inject `commands`. */
export function registerCommand(ctx: Context, { name, description, hint, handle }: SlashCommand): void {
  const commands = ctx.get('commands') as Commands
  commands.register({
    name,
    description,
    input: { hint },
    async handler({ agent: { session }, rawInput, signal }) {
      const workspace = session.header.cwd
      if (workspace === undefined)
        return { kind: 'error', text: 'A Run needs a session with a workspace folder.' }
      const { ok, text } = await handle({ line: rawInput, session: session.id, workspace, signal })
      return { kind: ok ? 'success' : 'error', text }
    },
  })
}
