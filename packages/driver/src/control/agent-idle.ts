import { isWithin } from 'longloop/paths'
import type { Run } from 'longloop/run'
import { LongLoopError } from 'longloop/util'
import type { Desk } from './desk.ts'

export const agentsAtWork = ({ host }: Desk) =>
  host?.sessions().filter((agent) => agent.isBusy() || agent.liveJobs().length > 0) ?? []

/**
 * The agent's shell can reach the same channels as a person, so a request that only a person may make
 * is believed only while the agents of this session and this workspace are not at work.
 */
export function assertAgentIdle(
  desk: Desk,
  { session, workspace }: Partial<Pick<Run, 'session' | 'workspace'>>,
  request: string,
): void {
  if (agentsAtWork(desk).some(({ id, cwd }) => id === session || (workspace && isWithin(workspace, cwd))))
    throw new LongLoopError(
      'refused',
      `${request} has to wait while a turn, subagent or job of the agent is running. Pause or end that first.`,
    )
}
