export * from './errors.ts'
export * from './text.ts'
export * from './limits.ts'
