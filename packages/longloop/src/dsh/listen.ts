import type { HostListener, Session } from '../host.ts'
import { claimChild } from './children.ts'
import { isFromPerson, isRoundMessage, textOf } from './messages.ts'
import { routeRequests } from './models.ts'
import type { Context } from './plugin.ts'
import { answerOf, type Answers, ASKING_TOOLS, openQuestions, questionOf } from './questions.ts'
import {
  type Agent,
  type Block,
  type DshSession,
  type Execution,
  type Message,
  service,
  type SessionEvent,
} from './shapes.ts'
import { turnEndOf } from './turn-end.ts'

export interface Wiring {
  ctx: Context
  listener: HostListener
  wrap: (agent: Agent) => Session
}

type StepDecision = { kind: 'reject' } | { kind: 'enter'; messages: Message[] }

function listenToAgents({ ctx, listener, wrap }: Wiring): void {
  ctx.on('agent/created', ({ agent }: { agent: Agent }) => {
    // A round that was queued before a crash comes back with its session, ahead of anything a person says.
    for (const stale of agent.inbox.nextTurn.filter(isRoundMessage)) agent.inbox.remove(stale.id)
    if (!claimChild(agent, wrap(agent))) listener.created(wrap(agent))
  })
  ctx.on('agent/disposed', ({ agent }: { agent: Agent }) => listener.disposed(wrap(agent)))
  ctx.on('goal/changed', ({ agent }: { agent: Agent }) => listener.goalArmed(wrap(agent)))
  ctx.on('agent/inbox/claimed', ({ agent, message }: { agent: Agent; message: Message }) => {
    if (isFromPerson(agent, message)) listener.personSpoke(wrap(agent), textOf(message.content))
  })
  ctx.on('session/event', ({ id }: DshSession, event: SessionEvent) => {
    if (!['assistant/message', 'turn/end', 'approval/decided'].includes(event.type)) return
    const agent = service(ctx, 'agents').get(id)
    if (!agent) return
    if (event.type === 'assistant/message') listener.said(wrap(agent), textOf(event.data.message.content))
    else openQuestions.delete(agent)
    if (event.type === 'turn/end') listener.turnEnded(wrap(agent), turnEndOf(event.data.reason))
    if (event.type === 'approval/decided')
      listener.askEnded(wrap(agent), { reached: event.data.outcome !== 'unavailable' })
  })
}

function fenceSteps({ ctx, listener, wrap }: Wiring): void {
  async function fence(
    {
      agent,
      messages,
      step,
      signal,
    }: { agent: Agent; messages: Message[]; step: number; signal: AbortSignal },
    next: () => Promise<StepDecision>,
  ): Promise<StepDecision> {
    const session = wrap(agent)
    // The host logs no `turn/end` for a turn that is cancelled before the provider has begun to answer.
    if (step === 1)
      signal.addEventListener('abort', () => {
        const end = turnEndOf({ kind: 'aborted', reason: signal.reason as { kind: string } })
        if (end.outcome === 'cancelled') listener.turnEnded(session, end)
      })
    const round = messages.find(isRoundMessage)
    const onlyNotices = step === 1 && !round && !messages.some(({ source }) => source.kind === 'user')
    if (onlyNotices && listener.defersNotices(session)) {
      for (const notice of messages) agent.inject(notice)
      return { kind: 'reject' }
    }
    const decision = await next()
    if (decision.kind === 'reject') return decision
    if (round && !listener.admit(session, round.id)) {
      for (const other of messages.filter((message) => message !== round)) agent.inject(other)
      return { kind: 'reject' }
    }
    listener.beforeStep(session)
    if (!listener.isIndependent(session)) return decision
    return {
      ...decision,
      messages: decision.messages.filter((message) => messages.some(({ id }) => id === message.id)),
    }
  }
  ctx.on('agent/pre-step', fence, { prepend: true })
}

interface Chunk {
  type: string
  usage?: { inputTokens: number; outputTokens: number; cacheReadTokens?: number; cacheWriteTokens?: number }
}

function listenToModel({ ctx, listener, wrap }: Wiring): void {
  ctx.on(
    'llm/stream',
    async function* (
      options: { sessionId?: string; model: string; purpose?: string },
      next: () => AsyncIterable<Chunk>,
    ) {
      for await (const chunk of next()) {
        if (chunk.type === 'usage' && chunk.usage && options.sessionId) {
          const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = chunk.usage
          const usage = {
            input: inputTokens + cacheWriteTokens,
            output: outputTokens,
            cacheReads: cacheReadTokens,
          }
          listener.modelCalled(options.sessionId, {
            usage,
            model: options.model,
            aside: options.purpose !== undefined,
          })
        }
        yield chunk
      }
    },
  )
  routeRequests(ctx, (agent) => listener.routeOf(wrap(agent)))
}

function listenToTools({ ctx, listener, wrap }: Wiring): void {
  function ask(agent: Agent, question: string): void {
    openQuestions.set(agent, question)
    listener.asked(wrap(agent), question)
  }
  service(ctx, 'tools').guard(({ agent, name, arguments: args }) => {
    if (!agent) return undefined
    const refusal = listener.guard(wrap(agent), { name, args })
    if (!refusal && ASKING_TOOLS.has(name)) ask(agent, questionOf(args))
    return refusal
  })
  ctx.on(
    'tools/result',
    (
      { agent, name, arguments: args, parent }: Execution,
      result: {
        isError: boolean
        error?: { info?: { code?: string } }
        content: Block[]
        value?: ({ job?: { status?: string }; exitCode?: number } & Answers) | null
      },
    ) => {
      if (!agent || parent) return
      if (ASKING_TOOLS.has(name)) {
        openQuestions.delete(agent)
        const reached = result.error?.info?.code !== 'NO_PROVIDER'
        listener.askEnded(wrap(agent), { reached, answer: answerOf(result.value) })
      }
      const status = name === 'job_output' ? result.value?.job?.status : undefined
      const jobRunning = status === undefined ? undefined : status === 'running'
      listener.toolFinished(
        wrap(agent),
        { name, args },
        {
          text: textOf(result.content),
          failed: result.isError,
          exitCode: result.value?.exitCode,
          jobRunning,
        },
      )
    },
  )
  ctx.on(
    'approval/request',
    (request: { agent: Agent; toolName: string; reason?: string }, next: () => Promise<unknown>) => {
      ask(request.agent, `Approve ${request.toolName}? ${request.reason ?? ''}`.trim())
      return next()
    },
    { prepend: true },
  )
}

/** Passes the host's events to `listener`. For a session without a Run, nothing is changed. */
export function listen(wiring: Wiring): void {
  listenToAgents(wiring)
  fenceSteps(wiring)
  listenToModel(wiring)
  listenToTools(wiring)
}
