import { type Context, onUnload } from './plugin.ts'

type Handler = (payload: unknown) => Promise<unknown>
type Dispose = () => unknown

interface Connection {
  rpc: {
    handle(
      channel: string,
      handler: (endpoint: string, payload: unknown) => Promise<unknown>,
      options: { authority: 'trusted-host' },
    ): Dispose
  }
  fetch?: {
    register(route: {
      path: string
      methods: string[]
      requestBody: 'buffered'
      fetch(request: Request): Promise<Response>
    }): Dispose
  }
}

/** Unwraps and wraps as the host's own channels do, so that the page has one way to call. */
async function answerInEnvelope(request: Request, handle: Handler): Promise<Response> {
  if (!request.headers.get('content-type')?.startsWith('application/json'))
    return new Response('content type must be application/json', { status: 415 })
  const body = (await request.json().catch(() => null)) as { rpcId?: unknown; payload?: unknown } | null
  if (!body) return new Response('body is not JSON', { status: 400 })
  const result = { ok: true, value: await handle(body.payload) }
  return Response.json({ type: 'server-response', rpcId: body.rpcId, result })
}

/** Serves `handle` behind the same Host and Origin check as the host's own API, wherever there is a page. */
export function serveChannel(ctx: Context, handle: Handler): void {
  ctx.inject(['connection', 'webServer'], (web) => {
    const { fetch, rpc } = (web as Context & { connection: Connection }).connection
    const dispose = fetch
      ? fetch.register({
          path: '/api/longloop/call',
          methods: ['POST'],
          requestBody: 'buffered',
          fetch: (request) => answerInEnvelope(request, handle),
        })
      : rpc.handle('/longloop', async (_, payload) => ({ ok: true, value: await handle(payload) }), {
          authority: 'trusted-host',
        })
    onUnload(web, dispose)
  })
}
