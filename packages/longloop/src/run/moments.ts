import type { Decision, EventOf, RunEvent } from '../schema/index.ts'
import { clip, listOf, oneLine, plural } from '../util/text.ts'
import { passingCriteria } from './queries.ts'
import { formatScore, objectionsOf } from './score.ts'
import { isDriven } from './states.ts'

const brief = (text = '') => oneLine(clip(text, 300))

interface Particulars {
  counts?: Record<string, number>
  /** Somebody's own words, or facts that have no code. */
  quote?: string
}

/** A line in English, and as a stable code with its particulars, so that it can be told in another language. */
const told = <Code extends string>(code: Code, text: string, particulars?: Particulars) => ({
  text,
  phrase: { code, ...particulars },
})

function quoting<Code extends string>(
  code: Code,
  lead: string,
  words?: string,
  counts?: Particulars['counts'],
) {
  const quote = brief(words)
  return told(code, `${lead} ${quote}`.trim(), { counts, quote })
}

function describeDecision(decision: Decision) {
  const { why } = decision
  switch (decision.kind) {
    case 'round':
      return told(decision.tidyUp ? 'tidy-up' : 'round', why)
    case 'verify':
      return told(`verify.${decision.only ? 'cheapest' : decision.trigger}`, why)
    case 'challenge':
      return told('challenge', why, { quote: why })
    case 'assess':
      return told(`assess.${decision.effect}`, why, { counts: { stall: decision.stall }, quote: why })
    case 'go-fresh':
      return told(`go-fresh.${decision.cause}`, why)
    case 'wait':
    case 'stop':
      return undefined
    default:
      return told(decision.kind, why)
  }
}

function describeVerdict({ trigger, verdict }: EventOf<'verified'>) {
  const counts = { passed: passingCriteria(verdict), total: verdict.criteria.length }
  const score = formatScore(verdict)
  if (verdict.status === 'pass') return told('gate.passed', `The gate passed: ${score}.`, { counts })
  const [objection] = objectionsOf(verdict)
  return trigger === 'claim' && !verdict.review
    ? quoting('gate.refused', `The claim was refused: ${score}.`, objection, counts)
    : quoting('gate.failed', `The gate did not pass: ${score}.`, objection, counts)
}

function describeMove({ to, reason, detail, wait }: EventOf<'moved'>) {
  if (wait) return quoting(`waiting.${wait.on}`, 'Waiting:', wait.detail)
  if (isDriven(to)) return undefined
  const { text, phrase } = quoting('stopped', `The Run is ${to} (${reason}).`, detail)
  return { text, phrase: { ...phrase, state: to, reason } }
}

/** An event as one line of the Run's story, or nothing for bookkeeping. */
export function describe(event: RunEvent) {
  switch (event.type) {
    case 'moved':
      return describeMove(event)
    case 'decided':
      return describeDecision(event.decision)
    case 'verified':
      return describeVerdict(event)
    case 'round-refused':
      return quoting(event.type, `Round ${event.round} was not admitted:`, `${event.why}.`, {
        round: event.round,
      })
    case 'round-ended':
      if (event.outcome === 'completed') return undefined
      return quoting(`ended.${event.outcome}`, `The round ended: ${event.outcome}.`, event.error)
    case 'tree-changed':
      return told(event.type, `Changed ${listOf(event.paths, 3, event.count) || 'the workspace'}.`, {
        counts: { files: event.count },
        quote: brief(event.paths.slice(0, 3).join(', ')),
      })
    case 'audited': {
      const gaps = event.gaps.length
      return told(event.type, `The gap audit confirmed ${plural(gaps, 'gap')}.`, { counts: { gaps } })
    }
    case 'noticed':
      return { text: event.text, phrase: undefined }
    case 'planned': {
      const total = event.tasks.length
      const done = event.tasks.filter(({ status }) => status === 'done').length
      return told(event.type, `Plan: ${done} of ${plural(total, 'task')} done.`, { counts: { done, total } })
    }
    case 'noted':
      return quoting(`noted.${event.note.kind}`, `Noted (${event.note.kind}):`, event.note.text)
    case 'evidenced':
      return quoting(event.type, 'Evidence', `${event.evidence.id}: ${event.evidence.pointer}`)
    case 'claimed':
      return quoting(event.type, 'The agent claims:', event.summary)
    case 'blocker-reported': {
      const { kind, blocker } = event.blocker
      return quoting(`reported.${kind}`, `The agent reports (${kind}):`, blocker)
    }
    case 'diagnosed':
      return quoting(event.type, 'Diagnosis:', event.text)
    case 'pinned':
      return event.kind === 'answer'
        ? quoting('answered', 'Answered:', event.text)
        : quoting('pinned', 'Pinned:', event.text)
    case 'unpinned':
      return told(event.type, `Unpinned ${event.id}.`, { quote: event.id })
    case 'mode-set':
      return told(`mode.${event.mode}`, `Mode set to ${event.mode}.`)
    case 'amended':
      return quoting(event.type, 'Amended:', `${event.changes.join('; ')}.`)
    case 'restored':
      return told(event.type, 'Restored a snapshot.')
    default:
      return undefined
  }
}

export type Phrase = NonNullable<NonNullable<ReturnType<typeof describe>>['phrase']>
