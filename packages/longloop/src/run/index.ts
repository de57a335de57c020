export * from './budget.ts'
export * from './queries.ts'
export type * from './run.ts'
export * from './states.ts'
