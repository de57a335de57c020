import { until } from '@longloop/fixtures'

/** The rounds that the model was sent, in order. */
export const roundsSent = (requests) => [...new Set(requests.flatMap(({ round }) => round ?? []))]

export const reachRound = (world, round) =>
  until(() => world.model.requests.some((request) => request.round === round))

/** The tokens that a budget counts, as the provider billed them. */
export const billed = (requests) =>
  requests.reduce((sum, { usage }) => sum + (usage ? usage.input + usage.output : 0), 0)
