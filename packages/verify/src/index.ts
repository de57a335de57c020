// Brings in the row's service, for `use(ctx, 'longLoopVerify')`.
import type {} from './plugin.ts'
export type * from './verifier.ts'
export { verifierFor } from './open.ts'
