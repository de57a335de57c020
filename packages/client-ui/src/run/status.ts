import type { Headline, Standing, Trust } from 'longloop/console'
import type { State } from 'longloop/run'
import { isDriven } from 'longloop/run/states'
import { t } from '../locale/index.ts'
import { detailOf } from '../locale/journal.ts'
import type { Look } from '../ui/layout.tsx'

const BUSY: Look = { icon: 'spin', tone: 'busy' }
const NEEDS_PERSON: Look = { icon: 'warn', tone: 'warn' }

/** A tick on green is kept for what a check has proven about the workspace as it is. */
export const STANDINGS: Record<Standing, Look> = {
  proven: { icon: 'pass', tone: 'good' },
  'model-judged': { icon: 'model', tone: 'warn' },
  accepted: { icon: 'person', tone: 'busy' },
  stale: { icon: 'clock', tone: 'warn' },
  objected: NEEDS_PERSON,
  failing: { icon: 'fail', tone: 'bad' },
  undecided: { icon: 'open', tone: 'plain' },
}

export const TRUST: Record<Trust, Look> = {
  ...STANDINGS,
  'plan-only': NEEDS_PERSON,
  unproven: STANDINGS.undecided,
}

const STATES: Record<Exclude<State, 'done'>, Look> = {
  draft: { icon: 'edit', tone: 'plain' },
  armed: BUSY,
  running: BUSY,
  verifying: BUSY,
  waiting: { icon: 'clock', tone: 'busy' },
  paused: { icon: 'pause', tone: 'plain' },
  suspended: { icon: 'pause', tone: 'warn' },
  exhausted: NEEDS_PERSON,
  blocked: NEEDS_PERSON,
  aborted: { icon: 'stop', tone: 'plain' },
}

const DOUBTS = ['model-judged', 'accepted', 'stale'] as const

export const isAsking = (run: Headline) => run.wait?.on === 'person'

/** One stalled round is routine, and a nudge usually ends it. */
export const isStalling = (run: Headline) => isDriven(run.state) && run.stall > 1

export function statusOf(run: Headline): Look & { label: string } {
  if (run.state === 'done') {
    const doubt = DOUBTS.find((trust) => trust === run.trust)
    const qualifier = doubt ? ` · ${t(`qualifier.${doubt}`)}` : ''
    return { ...TRUST[run.trust], label: t('state.done') + qualifier }
  }
  if (isAsking(run)) return { ...NEEDS_PERSON, label: t('state.asking') }
  if (run.awaitsStep) return { ...STATES.paused, label: t('state.stepping') }
  const look = run.state === 'paused' && needsPerson(run) ? NEEDS_PERSON : STATES[run.state]
  return { ...look, label: t(`state.${run.state}`) }
}

/** Nothing more will happen until a person acts, and it was not a person who stopped it. */
export function needsPerson(run: Headline): boolean {
  if (run.state === 'paused') return run.reason !== 'user'
  return isAsking(run) || ['draft', 'suspended', 'exhausted', 'blocked'].includes(run.state)
}

/** Why the Run has stopped or is waiting, in one line. */
export const whyOf = (run: Headline) => detailOf(run) ?? (run.reason && t(`reason.${run.reason}`))

/** The steps that are one intent with nothing to fill in. */
export function directStep(run: Headline): 'confirm' | 'step' | 'pause' | 'resume' | undefined {
  if (run.state === 'draft') return 'confirm'
  if (run.awaitsStep) return 'step'
  if (run.state === 'paused' || run.state === 'suspended') return 'resume'
  return isDriven(run.state) ? 'pause' : undefined
}

export function formatProven({ standings }: Headline): string {
  const passed = standings.filter((standing) => standing === 'proven').length
  return t('proven', { passed, total: standings.length })
}
