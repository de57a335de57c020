export type * from './control.ts'
export type * from './host.ts'
