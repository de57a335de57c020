import { isWithin } from 'longloop/paths'
import type { Run } from 'longloop/run'
import { LongLoopError } from 'longloop/util'
import type { Desk } from './desk.ts'

/**
 * The agent's shell can reach the same channels as a person, so a request that only a person may make
 * is believed only while the agents of this session and this workspace are not at work.
 */
export function assertAgentIdle(
  { host }: Desk,
  { session, workspace }: Partial<Pick<Run, 'session' | 'workspace'>>,
  request: string,
): void {
  const agents = host
    ?.sessions()
    .filter(({ id, cwd }) => id === session || (workspace && isWithin(workspace, cwd)))
  if (agents?.some((agent) => agent.isBusy() || agent.liveJobs().length > 0))
    throw new LongLoopError(
      'refused',
      `${request} has to wait while a turn, subagent or job of the agent is running. Pause or end that first.`,
    )
}
