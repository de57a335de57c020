import type { Decision, EventOf, RunEvent } from '../schema/index.ts'
import { objectionsOf } from './moments.ts'
import { passingCriteria } from './queries.ts'

interface Particulars {
  counts?: Record<string, number>
  /** Somebody's own words, or facts that have no code. */
  quote?: string
}

const phrase = <Code extends string>(code: Code, particulars?: Particulars) => ({ code, ...particulars })

function ofDecision(decision: Decision) {
  switch (decision.kind) {
    case 'round':
      return phrase(decision.tidyUp ? 'tidy-up' : 'round')
    case 'verify':
      return phrase(`verify.${decision.only ? 'cheapest' : decision.trigger}`)
    case 'challenge':
      return phrase('challenge', { quote: decision.why })
    case 'assess':
      return phrase(`assess.${decision.effect}`, { counts: { stall: decision.stall }, quote: decision.why })
    case 'go-fresh':
      return phrase(`go-fresh.${decision.cause}`)
    case 'wait':
    case 'stop':
      return undefined
    default:
      return phrase(decision.kind)
  }
}

function ofVerdict({ trigger, verdict }: EventOf<'verified'>) {
  const counts = { passed: passingCriteria(verdict), total: verdict.criteria.length }
  if (verdict.status === 'pass') return phrase('gate.passed', { counts })
  const code = trigger === 'claim' && !verdict.review ? 'gate.refused' : 'gate.failed'
  return phrase(code, { counts, quote: objectionsOf(verdict)[0] })
}

/** A moment as a stable code with its particulars, so that it can be told in another language. */
export function phraseOf(event: RunEvent) {
  switch (event.type) {
    case 'decided':
      return ofDecision(event.decision)
    case 'verified':
      return ofVerdict(event)
    case 'moved':
      return event.wait
        ? phrase(`waiting.${event.wait.on}`, { quote: event.wait.detail })
        : { ...phrase('stopped', { quote: event.detail }), state: event.to, reason: event.reason }
    case 'round-refused':
      return phrase(event.type, { counts: { round: event.round }, quote: event.why })
    case 'round-ended':
      return event.outcome === 'completed'
        ? undefined
        : phrase(`ended.${event.outcome}`, { quote: event.error })
    case 'tree-changed':
      return phrase(event.type, { counts: { files: event.count }, quote: event.paths.slice(0, 3).join(', ') })
    case 'audited':
      return phrase(event.type, { counts: { gaps: event.gaps.length } })
    case 'planned': {
      const done = event.tasks.filter(({ status }) => status === 'done').length
      return phrase(event.type, { counts: { done, total: event.tasks.length } })
    }
    case 'noted':
      return phrase(`noted.${event.note.kind}`, { quote: event.note.text })
    case 'evidenced':
      return phrase(event.type, { quote: `${event.evidence.id} ${event.evidence.pointer}` })
    case 'claimed':
      return phrase(event.type, { quote: event.summary })
    case 'blocker-reported':
      return phrase(`reported.${event.blocker.kind}`, { quote: event.blocker.blocker })
    case 'diagnosed':
      return phrase(event.type, { quote: event.text })
    case 'pinned':
      return phrase(event.kind === 'answer' ? 'answered' : 'pinned', { quote: event.text })
    case 'unpinned':
      return phrase(event.type, { quote: event.id })
    case 'mode-set':
      return phrase(`mode.${event.mode}`)
    case 'amended':
      return phrase(event.type, { quote: event.changes.join('; ') })
    case 'restored':
      return phrase(event.type)
    default:
      return undefined
  }
}

export type Phrase = NonNullable<ReturnType<typeof phraseOf>>
