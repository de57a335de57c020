import {
  awaitsStep,
  budgetOf,
  excusable,
  formatGauge,
  formatScore,
  passingCriteria,
  resumeCommands,
  risksOf,
  type Run,
} from 'longloop/run'
import { formatCount } from 'longloop/util'
import { prefixOf, type Surface } from '../grammar/table.ts'
import { columns, paragraphs, section } from './columns.ts'
import { preflightText } from './preflight.ts'
import { headline, resultLines, reviewLines } from './verdict.ts'

const stateOf = ({ state, reason }: Run) => (reason ? `${state} (${reason})` : state)

export const stateLine = (run: Run) =>
  `${run.id} is ${stateOf(run)}. ${run.wait?.detail ?? run.detail ?? ''}`.trim()

function nextCommands(run: Run, surface: Surface): string[] {
  const answer = surface === 'session' ? 'answer TEXT' : 'resume --answer TEXT'
  switch (run.state) {
    case 'draft':
      return ['confirm', ...(excusable(run).length > 0 ? ['amend --excuse "TEST"'] : []), 'stop']
    case 'armed':
      return awaitsStep(run) ? ['step'] : []
    case 'waiting':
      return run.wait?.on === 'person' ? ['answer TEXT'] : []
    case 'paused':
    case 'suspended':
      return ['resume', 'stop']
    case 'exhausted':
      return [...resumeCommands(run), 'handoff']
    case 'blocked':
      return [run.verdict.review ? 'accept' : run.reason === 'needs-human' ? answer : 'resume', 'handoff']
    default:
      return []
  }
}

/** What a person can usefully type now. */
export function nextLines(run: Run, surface: Surface): string[] {
  const commands = nextCommands(run, surface).map((command) => `${prefixOf(surface)} ${command}`)
  return commands.length > 0 ? [`Next: ${commands.join(', or ')}`] : []
}

export function statusText(run: Run, view: { stale: boolean; now: number; surface: Surface }): string {
  const next = nextLines(run, view.surface)
  if (run.state === 'draft') return paragraphs([preflightText(run)], next)
  const stale = view.stale ? ' (stale: the workspace has changed since)' : ''
  const tasks = run.plan.map(({ id, status, title }) => [id, status, headline(title)])
  return paragraphs(
    [stateLine(run), `Objective: ${run.contract.objective}`],
    section(`Verdict: ${formatScore(run.verdict)}${stale}`, resultLines(run.contract, run.verdict)),
    reviewLines(run.verdict),
    section('Risks', risksOf(run)),
    section('Plan', columns(tasks)),
    section('Pinned', columns(run.pins.map(({ id, text }) => [id, headline(text)]))),
    [`Budget: ${budgetOf(run, view.now).map(formatGauge).join(', ')}`, ...next],
  )
}

/** "2027-01-31 09:30" */
const localTime = (at: number) =>
  new Date(at - new Date(at).getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace('T', ' ')

export function listText(runs: Run[]): string {
  if (runs.length === 0) return ''
  const rows = runs.map((run) => [
    run.id,
    localTime(run.createdAt),
    stateOf(run),
    String(run.spent.rounds),
    `${passingCriteria(run.verdict)}/${run.verdict.criteria.length}`,
    formatCount(run.spent.tokens),
    headline(run.contract.objective, 60),
  ])
  return columns([['Run', 'Started', 'State', 'Rounds', 'Criteria', 'Tokens', 'Objective'], ...rows]).join(
    '\n',
  )
}
