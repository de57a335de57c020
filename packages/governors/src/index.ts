export { exhaustion, hasVerificationAllowance, overrun } from './budget.ts'
export { decide } from './decide.ts'
export { CallMeter } from './meter.ts'
export { completion } from './verification.ts'
