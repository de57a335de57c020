export { bash, shellWord } from './bash.ts'
export type { Dialect } from './dialect.ts'
export { CHECK_SHELL, type Invocation, invocationsOf, pathFrom, programOf } from './invocations.ts'
export { powerShell } from './powershell.ts'
