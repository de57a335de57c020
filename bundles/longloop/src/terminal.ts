import runner from '@longloop/controller/terminal'
import { terminalIntro } from '@longloop/prompt/text/terminal'
import { registerPrompt } from 'longloop/dsh/model-facing'
import { definePlugin } from 'longloop/dsh/plugin'

const INTRO = { kind: 'section', name: 'longloop_terminal', order: 0 } as const

/** The terminal's runner, with the words that a preset would open the system prompt with. */
export default definePlugin({
  ...runner,
  apply(ctx, config) {
    ctx.inject(['systemPrompt'], (scope) => registerPrompt(scope, INTRO, ({ cwd }) => terminalIntro(cwd)))
    return runner.apply(ctx, config)
  },
})
