import { definePlugin, provide } from 'longloop/dsh/plugin'
import { Policy } from 'longloop/schema'

export default definePlugin({
  name: 'longloop-governors',
  inject: [],
  Config: Policy.prefault({}),
  apply: (ctx, policy) => provide(ctx, 'longLoopPolicy', policy),
})
