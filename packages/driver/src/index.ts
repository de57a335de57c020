export { createControl } from './control/control.ts'
