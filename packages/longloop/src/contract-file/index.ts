export * from './json-schema.ts'
export * from './read.ts'
