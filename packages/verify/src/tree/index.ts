export { openTree } from './open.ts'
export type * from './types.ts'
