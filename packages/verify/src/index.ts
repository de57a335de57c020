export type * from './verifier.ts'
