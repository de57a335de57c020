import { awaitedJobs, budgetOf, type Gauge, owesRound, type Run } from 'longloop/run'

/** The first limit that the Run has reached, as it stands between rounds. What the last of it bought may still finish. */
export function exhaustion(run: Run, now: number): Gauge | undefined {
  return budgetOf(run, now).find(({ name, used, limit }) =>
    (name === 'rounds' && owesRound(run)) || (name === 'subagents' && awaitedJobs(run).length > 0)
      ? used > limit
      : used >= limit,
  )
}

/** The first limit that ends a round in mid-turn. The last round and the last subagent may finish. */
export function overrun(run: Run, now: number): Gauge | undefined {
  return budgetOf(run, now).find(
    ({ name, used, limit }) => name !== 'rounds' && name !== 'subagents' && used >= limit,
  )
}

export const hasVerificationAllowance = ({ spent, contract, policy }: Run) =>
  spent.verification < contract.budget.tokens * policy.verificationShare
