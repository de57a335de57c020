import { definePlugin, provide } from 'longloop/dsh/plugin'
import { VerifyConfig } from './config.ts'
import { verifierWith } from './open.ts'
import type { OpenVerifier } from './verifier.ts'

declare module 'longloop/dsh/plugin' {
  interface Services {
    longLoopVerify: OpenVerifier
  }
}

export default definePlugin({
  name: 'longloop-verify',
  inject: [],
  Config: VerifyConfig,
  apply: (ctx, config) => provide(ctx, 'longLoopVerify', verifierWith(config)),
})
