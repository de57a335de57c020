export type * from './verifier.ts'
export { verifierFor } from './open.ts'
