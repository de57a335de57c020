export { execute, type Reply, runOf, type Runs, type Scene } from './execute.ts'
export { columns, paragraphs } from './text/columns.ts'
export { excusable, preflightText } from './text/preflight.ts'
export { awaitsStep, nextLines, stateLine } from './text/status.ts'
