import { serveChannel } from 'longloop/dsh/channel'
import { liveSession } from 'longloop/dsh/live-session'
import { definePlugin, onUnload, use } from 'longloop/dsh/plugin'
import { ConsoleBackend } from './console/backend.ts'
import { ConsoleConfig } from './console/config.ts'

export default definePlugin({
  name: 'longloop-controller',
  inject: ['longLoop', 'agents', 'tools'],
  Config: ConsoleConfig.prefault({}),
  apply(ctx, config) {
    const backend = new ConsoleBackend(use(ctx, 'longLoop'), (id) => liveSession(ctx, id), config)
    serveChannel(ctx, (payload) => backend.handle(payload))
    onUnload(ctx, () => backend.close())
  },
})
