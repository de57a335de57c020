import type { TurnEnd } from '../host.ts'
import type { TurnEndReason } from './shapes.ts'

const BY_ERROR_CODE: Record<string, TurnEnd['outcome']> = {
  AUTH: 'provider-fatal',
  QUOTA: 'provider-fatal',
  MISSING_CREDENTIAL: 'provider-fatal',
  INVALID_CREDENTIAL: 'provider-fatal',
  NO_ADAPTER: 'provider-fatal',
  UNKNOWN_MODEL: 'provider-fatal',
  HTTP_404: 'provider-fatal',
  HTTP_408: 'provider-transient',
  INSUFFICIENT_SYSTEM_RESOURCE: 'provider-transient',
  MALFORMED_RESPONSE: 'provider-transient',
  RATE_LIMIT: 'provider-transient',
  SERVER: 'provider-transient',
  EMPTY_RESPONSE: 'provider-transient',
  TIMEOUT: 'provider-transient',
  TRANSPORT: 'provider-transient',
  STREAM_CLOSED: 'provider-transient',
  CONTEXT_WINDOW_EXCEEDED: 'overflow',
}

export function turnEndOf({ kind, reason, error }: TurnEndReason): TurnEnd {
  switch (kind) {
    case 'completed':
      return { outcome: 'completed' }
    case 'max-tokens':
      return { outcome: 'output-limit' }
    case 'aborted':
      return { outcome: reason?.kind === 'user' ? 'cancelled' : 'cut' }
    case 'blocked':
      return { outcome: 'cut' }
    default: {
      const code = error?.code ?? 'UNKNOWN'
      return { outcome: BY_ERROR_CODE[code] ?? 'error', error: `${code}: ${error?.message ?? kind}` }
    }
  }
}
