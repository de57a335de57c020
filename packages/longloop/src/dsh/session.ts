import { randomUUID } from 'node:crypto'
import type { Session } from '../host.ts'
import { LongLoopError } from '../util/errors.ts'
import { startChild } from './children.ts'
import { isFromPerson, messageFor, textOf } from './messages.ts'
import type { Context } from './plugin.ts'
import { openQuestions } from './questions.ts'
import { type Agent, cwdOf, service } from './shapes.ts'

function liveJobs(ctx: Context, agent: Agent): ReturnType<Session['liveJobs']> {
  const jobs = service(ctx, 'jobs')
  const caller = jobs?.events ? agent.id : agent
  return (jobs?.list(caller) ?? [])
    .filter(({ status, ownerSession, owner = ownerSession }) => status === 'running' && owner === agent.id)
    .map(({ id, label, startedAt }) => ({
      // The host numbers jobs from 1 again after a restart.
      id: `${id}@${startedAt}`,
      label,
      kill: () => void jobs?.kill(id, caller, 'The Run stopped.'),
    }))
}

async function confine(ctx: Context, agent: Agent, argv: string[], writable: string): Promise<string[]> {
  const sandbox = service(ctx, 'sandbox')
  const mode = service(ctx, 'sandboxPolicy')?.resolve({ session: agent.session }).mode
  if (!sandbox) return argv
  try {
    return (await sandbox.confine(argv, { mode: 'workspace-write', workspaceRoot: writable })).argv
  } catch (error) {
    // Unconfined is no more than this session's own shell may do.
    if (mode === 'danger-full-access') return argv
    throw error
  }
}

export function sessionOf(ctx: Context, agent: Agent): Session {
  const { session } = agent
  return {
    id: agent.id,
    cwd: cwdOf(agent),
    parent: session.header.origin === 'subagent' ? session.header.parentSession : undefined,
    isBusy: () => agent.status !== 'idle',
    openQuestion: () => openQuestions.get(agent),
    whenIdle: () => agent.whenIdle(),
    hasTool: (name) => service(ctx, 'tools').get(name, agent) !== undefined,
    contextWindow: () => session.requestContext()?.contextWindow,
    personMessages: () =>
      (session.snapshotEvents?.() ?? session.events ?? []).flatMap((event) =>
        event.type === 'user/message' && isFromPerson(agent, event.data)
          ? [{ text: textOf(event.data.content), at: event.time }]
          : [],
      ),

    queueRound: (id, text) => agent.followup(messageFor(session, id, text, { form: 'instructions' })),
    withdrawRound: (id) => void agent.inbox.remove(id),
    cutTurn: () => agent.cancel({ kind: 'hook', reason: 'LongLoop ended the turn.' }, { keepInbox: true }),
    show(summary, text) {
      const notice = messageFor(session, randomUUID(), text, { form: 'notice', summary })
      // In mid-turn, a message could land between a tool call and its result.
      if (agent.status === 'idle') session.append('user/message', notice, { surfaceOp: 'append' })
      else agent.inject(notice)
    },
    async compact(signal) {
      const compaction =
        service(ctx, 'agentPresets')?.serviceFor(agent, 'compaction') ?? service(ctx, 'compaction')
      if (!compaction) throw new LongLoopError('host', 'This session has no compaction.')
      await compaction.compactNow(agent, signal)
    },
    async flush() {
      await service(ctx, 'sessions').flush(session)
    },
    disarmGoal() {
      const goals = service(ctx, 'goals')
      if (goals?.get(agent)?.activation === 'armed') goals.disarm(agent)
    },
    startChild: (request) => startChild(ctx, agent, request),
    liveJobs: () => liveJobs(ctx, agent),
    confine: (argv, writable) => confine(ctx, agent, argv, writable),
  }
}
