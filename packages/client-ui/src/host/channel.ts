import type { Answer, Arguments, Op, Reply } from 'longloop/console'
import type { Connection } from './context.ts'

/** A host serves one of these: a channel of our own, or a route under its API. */
const ROUTES = [
  ['/longloop', 'call'],
  ['/api', 'longloop/call'],
] as const

let connection: Connection | undefined
let route = 0

export const connect = (to: Connection) => void (connection = to)

/** LongLoop's half of the host did not answer at all. */
export class Unreachable extends Error {}

/** LongLoop answered, and said no. */
export class Refusal extends Error {
  readonly code: string

  constructor({ code, message }: { code: string; message: string }) {
    super(message)
    this.code = code
  }
}

async function post(
  payload: object,
  signal?: AbortSignal,
  routesLeft: number = ROUTES.length,
): Promise<Reply<unknown>> {
  const tried = route
  const [channel, endpoint] = ROUTES[tried] ?? ROUTES[0]
  try {
    const result = await connection?.rpc.call(channel, endpoint, payload, signal)
    if (!result?.ok) throw new Error(result?.error.message)
    return result.value as Reply<unknown>
  } catch (cause) {
    // Only a request that no handler received is safe to send again.
    if (routesLeft === 1 || !/HTTP 40[45]/.test(String(cause)))
      throw new Unreachable(String(cause), { cause })
    route = (tried + 1) % ROUTES.length
    return post(payload, signal, routesLeft - 1)
  }
}

/** The host loads a session when any of its own APIs is asked about it. This one changes nothing. */
const wake = (session: string, signal?: AbortSignal) =>
  connection?.rpc.call('/api', 'commands/list', { args: { agentId: session } }, signal).catch(() => undefined)

export async function request<Name extends Op>(
  session: string,
  op: Name,
  args: Arguments<Name>,
  signal?: AbortSignal,
): Promise<Answer<Name>> {
  const payload = { op, session, ...args }
  let reply = await post(payload, signal)
  if ('asleep' in reply) {
    await wake(session, signal)
    reply = await post(payload, signal)
  }
  if ('failure' in reply) throw new Refusal(reply.failure)
  return reply.value as Answer<Name>
}
