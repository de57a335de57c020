// A host takes a second to boot, so a command starts one only for what nothing else can do.
import { isDriven, type Run } from 'longloop/run'
import type { IntentInput } from 'longloop/schema'

const STARTS_ROUNDS: IntentInput['kind'][] = ['confirm', 'resume']
const RUNS_CHECKS: IntentInput['kind'][] = ['amend', 'accept']

/** Prices are in the host's config. */
const needsPrices = (intent: IntentInput) =>
  intent.kind === 'amend' &&
  intent.amendments.some((one) => one.kind === 'budget' && one.budget.cost !== undefined)

/** Without bubblewrap, checks borrow the host's sandbox. */
async function lacksBubblewrap(workspace: string): Promise<boolean> {
  const { probeBubblewrap } = await import('@longloop/verify/room')
  return !(await probeBubblewrap(workspace)).usable
}

/** A Run's settings are in its pins, and may ask for the portable room even where bubblewrap works. */
export const checksNeedHost = async ({ workspace, verdict }: Run) =>
  verdict.isolation.kind === 'portable' || lacksBubblewrap(workspace)

/** Checks of no Run have no pins, so they take the settings that the user's patches give. */
export async function newChecksNeedHost(workspace: string, home: string): Promise<boolean> {
  const { isRowPatched } = await import('longloop/dsh/profile')
  return isRowPatched(home, 'longloop-verify') || lacksBubblewrap(workspace)
}

export async function intentNeedsHost(intent: IntentInput, run: Run | undefined): Promise<boolean> {
  if (STARTS_ROUNDS.includes(intent.kind) || needsPrices(intent)) return true
  return RUNS_CHECKS.includes(intent.kind) && run !== undefined && !isDriven(run.state) && checksNeedHost(run)
}
