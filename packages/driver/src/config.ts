import { type Budget, BudgetRequest, Mode, type Usage } from 'longloop/schema'
import { LongLoopError } from 'longloop/util'
import { z } from 'zod'

const perMillionTokens = z.number().nonnegative()

export const DriverConfig = z
  .strictObject({
    budget: BudgetRequest.optional(),
    mode: Mode.default('hybrid'),
    /** By model name. */
    prices: z
      .record(
        z.string(),
        z.strictObject({ input: perMillionTokens, output: perMillionTokens, cacheReads: perMillionTokens }),
      )
      .default({}),
  })
  .prefault({})
export type DriverConfig = z.infer<typeof DriverConfig>

export const DEFAULT_BUDGET: Budget = {
  rounds: 40,
  time: 4 * 3_600_000,
  tokens: 5_000_000,
  toolCalls: 2000,
  subagents: 20,
  onExhaust: 'hard',
}

/** `base` with the limits that `request` gives. */
export function withLimits(
  base: Budget,
  request: BudgetRequest | undefined,
  { prices }: DriverConfig,
): Budget {
  if (request?.cost !== undefined && Object.keys(prices).length === 0)
    throw new LongLoopError(
      'refused',
      'A cost limit needs prices: set `prices` in the config of the longloop-driver row.',
    )
  return {
    ...base,
    ...Object.fromEntries(Object.entries(request ?? {}).filter(([, limit]) => limit !== undefined)),
  }
}

export function costOf({ prices }: DriverConfig, model: string, usage: Usage): number | undefined {
  const price = prices[model]
  return (
    price &&
    (usage.input * price.input + usage.output * price.output + usage.cacheReads * price.cacheReads) / 1e6
  )
}
