import { definePlugin, onUnload, provide, use } from 'longloop/dsh/plugin'
import { DriverConfig } from './config.ts'
import { createControl } from './control/control.ts'

export default definePlugin({
  name: 'longloop-driver',
  inject: ['longLoopCore', 'longLoopPolicy', 'longLoopVerify'],
  Config: DriverConfig,
  apply(ctx, config) {
    const control = createControl({
      ...use(ctx, 'longLoopCore'),
      policy: use(ctx, 'longLoopPolicy'),
      openVerifier: use(ctx, 'longLoopVerify'),
      config,
    })
    provide(ctx, 'longLoop', control)
    onUnload(ctx, () => control.suspend('DSH shut down, or unloaded LongLoop.'))
  },
})
