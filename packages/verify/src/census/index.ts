export { type Canary, judgeCanary, plantCanary, readCanary } from './canary/canary.ts'
export { canaryCommands } from './canary/commands.ts'
export {
  type Census,
  countTests,
  failingTests,
  keyOf,
  matchedNothing,
  nameOf,
  type RunnerName,
  type Test,
} from './census.ts'
export { type Allowances, compareCensus, type Comparison } from './compare.ts'
export { instrument } from './instrument.ts'
export { isRunnerAlone } from './steps.ts'
export { sourcesOf } from './compiled.ts'
