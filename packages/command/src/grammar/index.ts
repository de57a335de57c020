export { helpText } from './help.ts'
export { hasFlag, parseArgv, parseLine, type Request } from './parse.ts'
export { type CommandName, prefixOf, type Surface } from './table.ts'
