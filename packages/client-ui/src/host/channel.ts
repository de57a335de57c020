import type { Answer, Arguments, Op, Reply } from 'longloop/console'
import type { Connection, Outcome } from './context.ts'

type Route = (payload: object, signal?: AbortSignal) => Promise<Outcome> | undefined

let connection: Connection | undefined

export const connect = (to: Connection) => void (connection = to)

/**
 * The host holds one of a browser's six connections for each tab, so with six tabs its own calls hang.
 * A request without credentials draws on a pool of its own.
 */
const withoutCredentials: Route = async (payload, signal) => {
  const response = await fetch('/longloop/call', {
    method: 'POST',
    credentials: 'omit',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ type: 'client-request', rpcId: 'longloop', method: 'call', payload }),
    signal,
  })
  return ((await response.json()) as { result: Outcome }).result
}

/** Our channel; the same behind a proxy that wants a login; and a host that serves plugins under its API. */
const ROUTES: Route[] = [
  withoutCredentials,
  (payload, signal) => connection?.rpc.call('/longloop', 'call', payload, signal),
  (payload, signal) => connection?.rpc.call('/api', 'longloop/call', payload, signal),
]

let workingRoute = withoutCredentials

/** LongLoop's half of the host did not answer at all. */
export class Unreachable extends Error {}

async function post(routes: Route[], payload: object, signal?: AbortSignal): Promise<Reply<unknown>> {
  for (const route of routes) {
    const outcome = await route(payload, signal)?.catch(() => undefined)
    if (!outcome?.ok) continue
    workingRoute = route
    return outcome.value as Reply<unknown>
  }
  throw new Unreachable()
}

/** The host loads a session when any of its own APIs is asked about it. This one changes nothing. */
const wake = (session: string, signal?: AbortSignal) =>
  connection?.rpc.call('/api', 'commands/list', { args: { agentId: session } }, signal).catch(() => undefined)

/** Only a poll, which passes its `signal`, is safe to send twice. So polls find the route, and the rest follow it. */
export async function request<Name extends Op>(
  session: string,
  op: Name,
  args: Arguments<Name>,
  signal?: AbortSignal,
): Promise<Answer<Name>> {
  const routes = [...new Set([workingRoute, ...(signal ? ROUTES : [])])]
  const payload = { op, session, ...args }
  let reply = await post(routes, payload, signal)
  if ('asleep' in reply) {
    await wake(session, signal)
    reply = await post(routes, payload, signal)
  }
  if ('failure' in reply) throw new Error(reply.failure.message)
  return reply.value as Answer<Name>
}
