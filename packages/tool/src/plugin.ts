import { registerTool } from 'longloop/dsh/model-facing'
import { definePlugin, use } from 'longloop/dsh/plugin'
import { toolsFor } from './tools.ts'

export default definePlugin({
  name: 'longloop-tool',
  inject: ['longLoop', 'tools'],
  apply(ctx) {
    for (const tool of toolsFor(use(ctx, 'longLoop'))) registerTool(ctx, tool)
  },
})
