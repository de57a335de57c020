import { missingEssentials } from './dsh/features.ts'
import { HOST_SERVICES, hostOf } from './dsh/host.ts'
import { definePlugin, provide } from './dsh/plugin.ts'
import { dshHome, Store } from './store/index.ts'

export default definePlugin({
  name: 'longloop',
  inject: HOST_SERVICES,
  apply(ctx) {
    if (missingEssentials(ctx).length > 0) return
    provide(ctx, 'longLoopCore', { store: new Store(dshHome()), host: hostOf(ctx) })
  },
})
