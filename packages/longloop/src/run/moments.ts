import type { EventOf, RunEvent, Verdict } from '../schema/index.ts'
import { clip, listOf, oneLine, plural } from '../util/text.ts'
import { passingCriteria } from './queries.ts'
import { isDriven } from './states.ts'

const brief = (text: string) => oneLine(clip(text, 300))

/** "1 of 2 criteria and 9 of 10 tests pass" */
export function formatScore(verdict: Verdict): string {
  const { total, passed } = verdict.tests
  const tests = total > 0 ? ` and ${passed} of ${plural(total, 'test')}` : ''
  return `${passingCriteria(verdict)} of ${plural(verdict.criteria.length, 'criterion', 'criteria')}${tests} pass`
}

/** What keeps a verdict from passing, a line each. */
export const objectionsOf = ({ criteria, findings }: Verdict): string[] => [
  ...findings.filter(({ status, enforced }) => enforced && status !== 'pass').map(({ detail }) => detail),
  ...criteria.filter(({ status }) => status !== 'pass').map(({ id, detail }) => `${id}: ${detail}`),
]

function describeVerdict({ trigger, verdict }: EventOf<'verified'>): string {
  if (verdict.status === 'pass') return `The gate passed: ${formatScore(verdict)}.`
  const outcome = trigger === 'claim' && !verdict.review ? 'The claim was refused' : 'The gate did not pass'
  return `${outcome}: ${formatScore(verdict)}. ${brief(objectionsOf(verdict)[0] ?? '')}`
}

function describeMove({ to, reason, detail, wait }: EventOf<'moved'>): string | undefined {
  if (wait) return `Waiting: ${brief(wait.detail)}`
  if (isDriven(to)) return undefined
  return `The Run is ${to} (${reason}). ${brief(detail ?? '')}`.trim()
}

/** An event as one line of the Run's story, or nothing for bookkeeping. */
export function describe(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'moved':
      return describeMove(event)
    case 'decided':
      return ['wait', 'stop'].includes(event.decision.kind) ? undefined : event.decision.why
    case 'round-refused':
      return `Round ${event.round} was not admitted: ${event.why}.`
    case 'round-ended':
      if (event.outcome === 'completed') return undefined
      return `The round ended: ${event.outcome}. ${brief(event.error ?? '')}`.trim()
    case 'tree-changed':
      return `Changed ${listOf(event.paths, 3, event.count) || 'the workspace'}.`
    case 'verified':
      return describeVerdict(event)
    case 'audited':
      return `The gap audit confirmed ${plural(event.gaps.length, 'gap')}.`
    case 'noticed':
      return event.text
    case 'planned':
      return `Plan: ${event.tasks.filter(({ status }) => status === 'done').length} of ${plural(event.tasks.length, 'task')} done.`
    case 'noted':
      return `Noted (${event.note.kind}): ${brief(event.note.text)}`
    case 'evidenced':
      return `Evidence ${event.evidence.id}: ${brief(event.evidence.pointer)}`
    case 'claimed':
      return `The agent claims: ${brief(event.summary)}`
    case 'blocker-reported':
      return `The agent reports (${event.blocker.kind}): ${brief(event.blocker.blocker)}`
    case 'diagnosed':
      return `Diagnosis: ${brief(event.text)}`
    case 'pinned':
      return `${event.kind === 'answer' ? 'Answered' : 'Pinned'}: ${brief(event.text)}`
    case 'unpinned':
      return `Unpinned ${event.id}.`
    case 'mode-set':
      return `Mode set to ${event.mode}.`
    case 'amended':
      return `Amended: ${brief(event.changes.join('; '))}.`
    case 'restored':
      return 'Restored a snapshot.'
    default:
      return undefined
  }
}
