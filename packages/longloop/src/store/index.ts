export { JOURNAL_VERSION, readJournal } from './chain.ts'
export { dshHome } from './home.ts'
export { canonical, type RunKey, Store } from './store.ts'
