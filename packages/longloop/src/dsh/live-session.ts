import type { Team } from '../console/views.ts'
import type { Context } from './plugin.ts'
import { type Agent, service } from './shapes.ts'

/** A session that the host has loaded, as the console sees it. */
export interface LiveSession {
  workspace: string
  /** It has LongLoop's tools, whatever its preset is called. */
  canWork: boolean
  /** The host's team board, where it has one and the session is on it. */
  team(): Team | undefined
}

function teamOf(ctx: Context, agent: Agent): Team | undefined {
  const teams = service(ctx, 'agentTeams')
  if (!teams?.listTasks || (teams.tryMembership && !teams.tryMembership(agent))) return undefined
  return {
    members: (teams.listMembers?.(agent) ?? []).map(({ name, role, status }) => ({ name, role, status })),
    tasks: teams
      .listTasks(agent)
      .map(({ id, subject, status, ownerName }) => ({ id, subject, status, ownerName })),
  }
}

export function liveSession(ctx: Context, id: string): LiveSession | undefined {
  const agent = service(ctx, 'agents').get(id)
  const workspace = agent?.session.header.cwd
  if (!agent || workspace === undefined) return undefined
  const canWork = service(ctx, 'tools').get('run_finish', agent) !== undefined
  return { workspace, canWork, team: () => teamOf(ctx, agent) }
}
