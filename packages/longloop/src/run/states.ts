export const STATES = [
  'draft',
  'armed',
  'running',
  'verifying',
  'waiting',
  'paused',
  'suspended',
  'done',
  'exhausted',
  'blocked',
  'aborted',
] as const
export type State = (typeof STATES)[number]

export const REASONS = [
  'verified',
  'accepted',
  'round-limit',
  'time-limit',
  'token-limit',
  'tool-call-limit',
  'subagent-limit',
  'cost-limit',
  'needs-review',
  'needs-human',
  'check-unrunnable',
  'audit-unmet',
  'stalled',
  'user',
  'provider',
  'interrupted',
  'error',
] as const
export type Reason = (typeof REASONS)[number]

const DRIVEN: readonly State[] = ['armed', 'running', 'verifying', 'waiting']
const FROM_DRIVEN: readonly State[] = STATES.filter((state) => state !== 'draft')
const FROM_REST: readonly State[] = ['armed', 'done', 'aborted']

export const TRANSITIONS: Record<State, readonly State[]> = {
  draft: ['armed'],
  armed: FROM_DRIVEN,
  running: FROM_DRIVEN,
  verifying: FROM_DRIVEN,
  waiting: FROM_DRIVEN,
  paused: FROM_REST,
  suspended: FROM_REST,
  exhausted: FROM_REST,
  blocked: FROM_REST,
  done: [],
  aborted: [],
}

/** A process is driving the Run, and holds its lock. */
export const isDriven = (state: State) => DRIVEN.includes(state)

/** The Run holds its workspace: no other may start there. */
export const isLive = (state: State) => isDriven(state) || state === 'paused' || state === 'suspended'

export const isResumable = (state: State) => TRANSITIONS[state] === FROM_REST

export const isFinal = (state: State) => TRANSITIONS[state].length === 0

/** How a Run stands whose driving process has died. */
export const ORPHANED = { reason: 'interrupted', detail: 'The process that drove it ended.' } as const

/** The stall counts at which each step is taken. */
export const STALL = { nudge: 1, replan: 2, fresh: 3, diagnose: 4, block: 5 } as const
