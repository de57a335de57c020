/** Where a crash would do the most harm. Recovery is tested by killing the process at each. */
export const FAULT_POINTS = [
  'round-reserved',
  'round-queued',
  'round-admitted',
  'tool-called',
  'claimed',
  'round-ended',
  'tree-changed',
  'verified',
  'handoff-written',
] as const

const armed = process.env['LONGLOOP_FAULT']

/** Kills the process here when `LONGLOOP_FAULT` names this point. Every journal entry's type is one. */
export function faultPoint(name: string): void {
  if (name === armed) process.kill(process.pid, 'SIGKILL')
}
