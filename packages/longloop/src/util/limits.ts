const MB = 1024 * 1024

/** Input past any of these is refused. */
export const LIMITS = {
  rounds: 1000,
  criteria: 200,
  tasks: 500,
  files: 1_000_000,
  contractBytes: MB,
  noteBytes: MB,
  requestBytes: 2 * MB,
} as const
