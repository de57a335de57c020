import { registerPrompt } from 'longloop/dsh/model-facing'
import { definePlugin, use } from 'longloop/dsh/plugin'
import { knowledgeIndex } from 'longloop/knowledge'
import { runSection } from './text/contract.ts'
import { knowledgeText } from './text/knowledge.ts'

/** After all of the host's own parts, so that starting a Run keeps their prefix cached. */
const ORDER = 20_000

export default definePlugin({
  name: 'longloop-prompt',
  inject: ['longLoop', 'systemPrompt'],
  apply(ctx) {
    const control = use(ctx, 'longLoop')
    registerPrompt(ctx, { kind: 'section', name: 'longloop_run', order: ORDER }, ({ session }) => {
      const work = control.workOf(session)
      return work ? runSection(work.run, work.role) : ''
    })
    registerPrompt(ctx, { kind: 'context', name: 'longloop_knowledge', order: ORDER }, ({ cwd }) =>
      knowledgeText(knowledgeIndex(cwd)),
    )
  },
})
