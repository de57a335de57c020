import { z } from 'zod'
import { Count } from './scalars.ts'

/** A row of the host's model list. */
export const ModelRoute = z.strictObject({ provider: z.string().optional(), model: z.string() })
export type ModelRoute = z.infer<typeof ModelRoute>

const share = z.number().gt(0).max(1)
const positive = z.int().positive()

export const Rung = z.enum(['record', 'stop-exploring', 'required-only', 'wrap-up'])
export type Rung = z.infer<typeof Rung>

/** Every threshold of the governors. A Run's journal records it, so that decisions can be replayed. */
export const Policy = z.strictObject({
  ladder: z.array(z.strictObject({ at: share, rung: Rung, model: ModelRoute.optional() })).default([
    { at: 0.6, rung: 'record' },
    { at: 0.7, rung: 'stop-exploring' },
    { at: 0.8, rung: 'required-only' },
    { at: 0.9, rung: 'wrap-up' },
  ]),
  verificationShare: share.default(0.4),
  toolCallsPerRound: positive.default(200),
  toolCallsToTidyUp: positive.default(20),
  roundsWithoutProgress: positive.default(8),
  stallScore: positive.default(4),
  stuck: z
    .strictObject({
      window: positive.default(20),
      repeats: positive.default(4),
      repeatsDespiteEdits: positive.default(8),
      alternations: positive.default(3),
    })
    .prefault({}),
  slowCheckEvery: positive.default(10),
  challenges: Count.default(2),
  refusedClaims: positive.default(5),
  unrunnableChecks: positive.default(3),
  compactAt: share.default(0.7),
  cycleAt: share.default(0.85),
  pinnedTokens: Count.default(1000),
  roundTokens: positive.default(2000),
  waitMs: positive.default(30 * 60_000),
  backoffMs: z.array(positive).default([30_000, 120_000, 600_000]),
})
export type Policy = z.infer<typeof Policy>
