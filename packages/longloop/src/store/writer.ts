export { Journal } from './journal.ts'
export * from './tenancy.ts'
export * from './mailbox.ts'
export * from './snapshot-lock.ts'
