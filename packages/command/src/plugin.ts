import { type Invocation, registerCommand } from 'longloop/dsh/commands'
import { definePlugin, use } from 'longloop/dsh/plugin'
import { failureOf } from 'longloop/util'
import { execute } from './execute.ts'
import { parseLine } from './grammar/index.ts'

export default definePlugin({
  name: 'longloop-command',
  inject: ['commands', 'longLoop'],
  apply(ctx) {
    const control = use(ctx, 'longLoop')

    async function handle({ line, session, workspace, signal }: Invocation) {
      control.reportFailure(session, undefined)
      try {
        const scene = { runs: control, caller: { workspace, session }, surface: 'session', signal } as const
        const { text, negative } = await execute(parseLine(line), scene)
        return { ok: !negative, text }
      } catch (error) {
        // A session that has had no turn yet shows no command output, but it does show the Run Strip.
        const failure = failureOf(error)
        control.reportFailure(session, failure)
        return { ok: false, text: failure.message }
      }
    }

    const hint = 'objective --check "npm test" | status | pause | resume | stop | help'
    registerCommand(ctx, {
      name: 'run',
      description: 'Run a long task until it is proven done',
      hint,
      handle,
    })
    registerCommand(ctx, { name: 'longloop', description: 'The same as /run', hint, handle })
  },
})
