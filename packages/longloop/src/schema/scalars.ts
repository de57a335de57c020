import parseDuration from 'parse-duration'
import { z } from 'zod'

export const Text = z.string().regex(/\S/, 'must not be blank')

export const Count = z.int().nonnegative()

/** A content hash: of a whole workspace tree, or of one stored object. */
export const Digest = z.string().regex(/^[0-9a-f]+$/)
export type Digest = z.infer<typeof Digest>

export const RunId = z.string().regex(/^R-[0-9a-z]+$/, 'must look like R-k3x9m2qa')

const DURATION = /^\s*(\d+(\.\d+)?\s*(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)\s*)+$/
const NEEDS_UNIT = 'must be a duration with a unit, such as 90s, 10m or 1h30m'

/** A duration as people write it, read as milliseconds. A bare number is refused: its unit would be a guess. */
export const Duration = z
  .string(NEEDS_UNIT)
  .regex(DURATION, NEEDS_UNIT)
  .transform((text) => Math.round(parseDuration(text) ?? 0))
  .pipe(
    z
      .number()
      .positive('must be more than 0')
      .max(24 * 86_400_000, 'must be at most 24d'),
  )

const AMOUNT = /^\s*(\d+|\d{1,3}(?:_\d{3})+|\d{1,3}(?:,\d{3})+)(\.\d+)?\s*([kKmM]?)\s*$/
const NEEDS_NUMBER = 'must be a number, such as 40, 500k or 5M'
const EXPONENTS: Record<string, number> = { k: 3, m: 6 }

function readAmount(value: string | number): number {
  if (typeof value === 'number') return value
  const [, whole = '', fraction = '', suffix = ''] = AMOUNT.exec(value) ?? []
  return Number(`${whole.replaceAll(/[_,]/g, '')}${fraction}e${EXPONENTS[suffix.toLowerCase()] ?? 0}`)
}

/** A number as people write it (`08`, `1,000`, `5M`), held to `bounds`. */
export const amount = (bounds: z.ZodNumber) =>
  z
    .union([z.number(), z.string().regex(AMOUNT, NEEDS_NUMBER)], NEEDS_NUMBER)
    .transform(readAmount)
    .pipe(bounds)
