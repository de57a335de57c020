import {
  budgetOf,
  formatGauge,
  isVerdictCurrent,
  nextRound,
  notesOf,
  openTasks,
  type Round,
  type Run,
  rungOf,
  STALL,
} from 'longloop/run'
import type { Note, Rung } from 'longloop/schema'
import { clip, estimateTokens, listOf, oneLine } from 'longloop/util'
import { quote } from './quote.ts'
import { verdictText } from './verdict.ts'

/** Characters of check output for an agent that has made no claim, and can run the check itself. */
const ROUTINE_OUTPUT = 500

const RUNGS: Record<Rung, string> = {
  record: 'Over half the budget is gone: record your decisions and evidence now.',
  'stop-exploring': 'The budget is running low: stop exploring and carry out the plan.',
  'required-only': 'Little budget is left: work on required criteria only.',
  'wrap-up':
    'The budget is nearly spent: finish what is in hand, start nothing new, and leave a note with run_handoff.',
}

const STALL_STEPS: Record<number, string> = {
  [STALL.nudge]: 'Before you act, state two different hypotheses for why, and test the likelier one.',
  [STALL.replan]:
    'Replace the plan with run_plan. It must differ from the last plan and from every dead end.',
}

const OUTCOMES: Partial<Record<NonNullable<Round['outcome']>, string>> = {
  unknown:
    'was interrupted, and how far it got is unknown. Check the real state of things before you repeat anything that has side effects.',
  cancelled: 'was stopped part-way. Check how far it got before you repeat anything that has side effects.',
  cut: 'was ended early by LongLoop, at a limit or on a question. Go on from where it stopped.',
  'output-limit': 'ran into the output limit. Work in smaller pieces.',
  overflow: 'overflowed the context.',
  error: 'ended in an error.',
}

/** How much optional detail a message keeps. Each is tried in turn until the message fits. */
const DETAIL = [
  { items: 12, output: 1600 },
  { items: 6, output: 1600 },
  { items: 3, output: 1000 },
  { items: 1, output: 400 },
  { items: 0, output: 0 },
]
type Detail = (typeof DETAIL)[number]

const line = (text: string) => oneLine(clip(text, 240))

function latest(title: string, items: string[], keep: number): string[] {
  if (items.length === 0 || keep === 0) return []
  const dropped = items.length > keep ? ` (the last ${keep} of ${items.length}; run_status has more)` : ''
  return [`${title}${dropped}:`, ...items.slice(-keep).map((item) => `- ${item}`)]
}

const noteLines = (run: Run, ...kinds: Note['kind'][]) => notesOf(run, ...kinds).map(({ text }) => line(text))

function planLines(run: Run, keep: number): string[] {
  if (run.plan.length === 0) return []
  const open = openTasks(run)
  return [
    `Plan: ${run.plan.length - open.length} of ${run.plan.length} tasks done.`,
    ...open
      .slice(0, keep)
      .map(({ id, status, title, addresses }) => `- ${id} ${status} (${listOf(addresses)}): ${line(title)}`),
  ]
}

/** What the Run knows: its plan and the workers' notes, `items` of each kind at most. */
export const knowledgeLines = (run: Run, items: number): string[] => [
  ...planLines(run, Math.max(items, 3)),
  ...latest('Decisions', noteLines(run, 'decision', 'assumption'), items),
  ...latest('Dead ends', noteLines(run, 'dead-end'), Math.max(items, 3)),
  ...latest('Open questions', noteLines(run, 'question'), Math.max(items, 1)),
  ...latest(
    'Evidence',
    run.evidence.map(({ id, criteria, pointer }) => `${id} (${listOf(criteria)}): ${line(pointer)}`),
    items,
  ),
]

function lastRoundLines(run: Run, { items }: Detail): string[] {
  const round = run.rounds.at(-1)
  if (!round?.outcome) return []
  const { number, outcome, ending, changed, lastWords } = round
  const { summary, nextStep, carryForward } = run.report
  const jobs = run.jobs.map(({ label }) => label)
  const left = [summary, nextStep && `Next: ${nextStep}`, carryForward].filter(Boolean).join('\n')
  // After a stall the last agent's own words are what a fresh one should be free of.
  const said = !ending && run.streaks.stall === 0 && lastWords
  const handed = [
    [ending ? 'The last agent left this' : 'An earlier agent left this, which may be out of date', left],
    ["The last agent's last words", said],
  ] as const
  return [
    ...(OUTCOMES[outcome] ? [`Round ${number} ${OUTCOMES[outcome]}`] : []),
    `Round ${number} changed ${changed.count > 0 ? clip(listOf(changed.paths, items || 1, changed.count), 600) : 'no file'}.`,
    ...(jobs.length > 0
      ? [`Still running: ${listOf(jobs, 3)}. To wait for that, only look in on it, and end your turn.`]
      : []),
    ...(changed.outOfScope.length > 0
      ? [`Outside the write scope: ${clip(listOf(changed.outOfScope), 300)}.`]
      : []),
    ...(run.worker === 'fresh' || round.relief
      ? handed.flatMap(([title, text]) =>
          text ? [`${title}, unverified:`, quote(clip(text, 400 + 100 * items))] : [],
        )
      : []),
  ]
}

function gateLines(run: Run, { output }: Detail): string[] {
  const { verdict, pending, history, rounds } = run
  // An inline worker has seen this verdict's output already.
  const seen = run.worker === 'inline' && history.verifiedRound < rounds.length && !rounds.at(-1)?.relief
  const wanted = pending.verified === 'claim' || run.worker === 'fresh'
  const when = history.verifiedRound === 0 ? 'At the start' : `After round ${history.verifiedRound}`
  const heading = pending.verified === 'claim' && verdict.status !== 'pass' ? 'Your claim was refused' : when
  const allHold = verdict.criteria.every(({ status, basis }) => status === 'pass' || basis === 'none')
  return [
    ...(pending.challenge ? [pending.challenge] : []),
    `${heading}: ${verdictText(verdict, seen ? 0 : wanted ? output : Math.min(output, ROUTINE_OUTPUT))}`,
    ...(verdict.tree === run.tree ? [] : ['The workspace has changed since then.']),
    ...(allHold && isVerdictCurrent(run) && rounds.length > 0
      ? ['If the work is complete, call run_finish.']
      : []),
  ]
}

function steeringLines(run: Run, now: number, tidyUp: boolean): string[] {
  const { streaks, pending } = run
  const rung = rungOf(run, now)?.rung
  const said = run.pins.filter(({ kind, round }) => kind !== 'earlier' && round === run.rounds.length)
  return [
    ...said
      .slice(-3)
      .map(
        ({ kind, text }) =>
          `The person ${kind === 'answer' ? 'answered' : 'said'}:\n${quote(clip(text, 400))}`,
      ),
    ...((streaks.stall > 0 && pending.escalation !== undefined) || streaks.stall >= STALL.fresh
      ? [
          `${streaks.stallWhy} ${STALL_STEPS[pending.escalation ?? 0] ?? 'Take a different approach from the rounds before.'}`,
        ]
      : []),
    ...(pending.diagnosis ? ['A diagnosis of the stall:', quote(clip(pending.diagnosis.text, 1200))] : []),
    ...(tidyUp
      ? ['The budget is spent. In this last round, only leave the workspace tidy and call run_handoff.']
      : rung
        ? [RUNGS[rung]]
        : []),
    ...(run.worker === 'fresh'
      ? [
          'You start without history, and so will the next agent: end with run_finish, run_block or run_handoff. Your background jobs may end with your turn, so first wait for them with job_output.',
        ]
      : []),
  ]
}

/** The one message of facts that opens a round. */
export function roundMessage(run: Run, { now, tidyUp }: { now: number; tidyUp: boolean }): string {
  const gauges = budgetOf(run, now).filter(({ name, used }) => name !== 'rounds' && used > 0)
  const heading = `LongLoop round ${nextRound(run)} of ${run.contract.budget.rounds}.${gauges.length > 0 ? ` Used: ${gauges.map(formatGauge).join(', ')}.` : ''}`
  const steering = steeringLines(run, now, tidyUp).join('\n')
  const room = run.policy.roundTokens - estimateTokens(heading + steering) - 2
  let facts = ''
  for (const detail of DETAIL) {
    facts = [
      ...lastRoundLines(run, detail),
      ...gateLines(run, detail),
      ...knowledgeLines(run, detail.items),
    ].join('\n')
    if (estimateTokens(facts) <= room) break
  }
  if (estimateTokens(facts) > room) facts = clip(facts, Math.max(room, 1))
  return [heading, facts, steering].filter(Boolean).join('\n')
}
