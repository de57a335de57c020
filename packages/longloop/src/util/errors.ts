export type ErrorCode =
  /** The input is malformed, or past a stated limit. */
  | 'bad-input'
  /** The input is well-formed, but LongLoop will not act on it now. */
  | 'refused'
  /** Another Run, process or edit got there first. */
  | 'conflict'
  | 'not-found'
  /** Stored records fail their own integrity check. */
  | 'damaged'
  /** DSH is missing, or lacks something essential. */
  | 'host'
  | 'internal'

/** A failure whose message is written for the person who has to act on it. */
export class LongLoopError extends Error {
  override readonly name = 'LongLoopError'
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options)
    this.code = code
  }
}

export interface Failure {
  code: ErrorCode
  message: string
}

export function failureOf(error: unknown): Failure {
  return {
    code: error instanceof LongLoopError ? error.code : 'internal',
    message: error instanceof Error ? error.message : String(error),
  }
}

/** Whether `error` is a system error with one of these codes, such as `ENOENT`. */
export function hasErrno(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code))
}
