export { JOURNAL_VERSION, readJournal } from './chain.ts'
export { canonical, dshHome, type RunKey, Store } from './store.ts'
