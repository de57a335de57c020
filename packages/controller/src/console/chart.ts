import type { ChartPoint } from 'longloop/console'
import type { Round, Run } from 'longloop/run'

const MAX_POINTS = 50

function pointOf(rounds: Round[], stallBefore: number, testsByTree: Map<string, number>): ChartPoint {
  const contexts = rounds.flatMap(({ facts }) => facts?.context ?? [])
  const ended = rounds.filter(({ outcome }) => outcome)
  for (const { tree, passing } of rounds) if (passing) testsByTree.set(tree, passing.tests)
  return {
    round: rounds.at(-1)?.number ?? 0,
    // The gate does not run again on a tree that it has seen.
    tests: ended.flatMap(({ tree }) => testsByTree.get(tree) ?? []).at(-1),
    // None yet, in a round that has only just begun.
    tokens: Math.round(rounds.reduce((sum, { tokens }) => sum + tokens, 0) / rounds.length) || undefined,
    context: contexts.length > 0 ? Math.max(...contexts) : undefined,
    cycle: rounds.some(({ relief }) => relief),
    escalation: rounds.some(({ stall = 0 }, index) => stall > (rounds[index - 1]?.stall ?? stallBefore)),
  }
}

/** Starts at preflight, as round 0. Many rounds share a point, which keeps their marks and their peak context. */
export function chartOf({ rounds, preflight: { verdict } }: Run): ChartPoint[] {
  const tests = verdict.tests.passed
  const testsByTree = new Map([[verdict.tree, tests]])
  const points: ChartPoint[] = [{ round: 0, tests, tokens: 0, cycle: false, escalation: false }]
  const size = Math.ceil(rounds.length / MAX_POINTS)
  for (let start = 0; start < rounds.length; start += size)
    points.push(pointOf(rounds.slice(start, start + size), rounds[start - 1]?.stall ?? 0, testsByTree))
  return points
}
