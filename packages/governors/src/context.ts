import { type Round, type Run, STALL } from 'longloop/run'
import type { Decision } from 'longloop/schema'

const fullnessOf = ({ outcome, facts }: Round) => (outcome === 'overflow' ? 1 : (facts?.context ?? 0))

/** The last round's agent is too full or too stuck to be given another. */
export function needsNewAgent({ rounds, policy, pending }: Run): boolean {
  const round = rounds.at(-1)
  return pending.escalation === STALL.fresh || (round !== undefined && fullnessOf(round) >= policy.cycleAt)
}

/** Makes room where the last round filled the session's context. A fresh worker starts empty anyway. */
export function contextRelief({ rounds, worker, contract, policy }: Run): Decision | undefined {
  const round = rounds.at(-1)
  if (!round || round.relief || round.worker === 'fresh' || worker === 'fresh') return undefined
  const full = fullnessOf(round)
  const fact = `The context is ${Math.round(full * 100)}% full`
  if (full >= policy.cycleAt && contract.mode === 'hybrid')
    return { kind: 'go-fresh', cause: 'context', why: `${fact}, so a fresh agent starts a new cycle.` }
  return full >= policy.compactAt ? { kind: 'compact', why: `${fact}, so it is compacted.` } : undefined
}
