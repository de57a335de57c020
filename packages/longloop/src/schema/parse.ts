import type { z } from 'zod'
import { LongLoopError } from '../util/errors.ts'

export interface Problem {
  path: PropertyKey[]
  message: string
}

/** `acceptance[0].check`, from a path as zod gives it. */
export const keyOf = (path: readonly PropertyKey[]) =>
  path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${String(key)}`))
    .join('')

const KINDS: Record<string, string> = {
  array: 'a list',
  boolean: 'true or false',
  int: 'a whole number',
  number: 'a number',
  object: 'a set of keys',
  record: 'a set of keys',
  string: 'text',
}

function plainMessage(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'invalid_value') return `must be one of ${issue.values.join(', ')}`
  if (issue.code !== 'invalid_type') return undefined
  return issue.input === undefined ? 'is required' : `must be ${KINDS[issue.expected] ?? issue.expected}`
}

function problemsOf(issue: z.core.$ZodIssue): Problem[] {
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => ({ path: [...issue.path, key], message: 'is not a known key' }))
  const cause = issue.code === 'invalid_key' ? issue.issues[0] : undefined
  return [{ path: issue.path, message: (cause ?? issue).message }]
}

/** Validates `input`. Each problem names one key, and its message reads on from that key's name. */
export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
): { value: z.output<Schema> } | { problems: Problem[] } {
  const result = schema.safeParse(input, { error: plainMessage })
  return result.success ? { value: result.data } : { problems: result.error.issues.flatMap(problemsOf) }
}

/** Like `validate`, but throws a `bad-input` error that calls the whole input `subject`. */
export function parse<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  subject: string,
): z.output<Schema> {
  const result = validate(schema, input)
  if ('value' in result) return result.value
  const lines = result.problems
    .slice(0, 10)
    .map(({ path, message }) => `${keyOf(path) || subject} ${message}`)
  throw new LongLoopError('bad-input', lines.join('\n'))
}
