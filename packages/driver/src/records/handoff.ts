import { quote } from '@longloop/prompt/text/quote'
import type { Change } from 'longloop'
import {
  budgetOf,
  DIMENSIONS,
  formatCommand,
  formatGauge,
  formatScore,
  isResumable,
  notesOf,
  openTasks,
  RECORDS_FOLDER,
  resumeCommands,
  risksOf,
  type Run,
} from 'longloop/run'
import type { Criterion, CriterionResult, Digest, Note } from 'longloop/schema'
import { clip, clipStart, formatCount, plural } from 'longloop/util'
import { code, items, plain, section } from './markdown.ts'

const LISTED_CHANGES = 50

const BASIS: Record<CriterionResult['basis'], string> = {
  census: 'by its check and test census',
  'exit-code': 'by its exit code',
  model: 'model-judged',
  person: 'accepted by a person',
  none: 'undecided',
}

function criterionLines(run: Run, { id, statement, check, hidden, weight }: Criterion): string[] {
  const result = run.verdict.criteria.find((candidate) => candidate.id === id)
  const outcome = result ? `${result.status}, ${BASIS[result.basis]}` : 'not in the last verdict'
  const output =
    result?.status === 'pass'
      ? ''
      : Object.values(result?.output ?? {})
          .join('\n')
          .trim()
  const evidence = run.evidence.filter(({ criteria }) => criteria.includes(id))
  return [
    `### ${id}: ${plain(statement)}${weight === 'required' ? '' : ' (nice to have)'}`,
    '',
    `- Result: **${outcome}**. ${plain(result?.detail ?? '')}`,
    // The worker can read the handoff.
    ...(check ? [`- Check: ${hidden ? 'hidden' : code(formatCommand(check))}`] : []),
    ...items([
      ...(result?.tests?.failing ?? []).map((test) => `Not passing: ${test}`),
      ...evidence.map(
        (item) =>
          `Evidence ${item.id} from the agent (${item.kind}${item.tree === run.tree ? '' : ', of an earlier state'}): ${item.pointer}`,
      ),
    ]),
    ...(output ? ['', quote(clipStart(output, 1500))] : []),
    '',
  ]
}

function risks(run: Run, tree: Digest): string[] {
  const unknown = run.rounds.filter(({ outcome }) => outcome === 'unknown')
  const strays = new Set(run.rounds.flatMap(({ changed }) => changed.outOfScope))
  return [
    ...(run.verdict.tree === tree ? [] : ['The verdict is stale: the workspace has changed since.']),
    ...risksOf(run),
    ...(run.dispute ? [`The agent disputes the checks: ${run.dispute.blocker}`] : []),
    ...unknown.map(({ number }) => `Round ${number} was interrupted, and its side effects are unknown.`),
    ...(strays.size > 0 ? [`Written outside the plan's scope: ${[...strays].join(', ')}.`] : []),
  ]
}

function changeLines(changes: Change[] | undefined): string[] {
  if (!changes) return items(['The snapshots are gone, so the changed files cannot be listed.'])
  if (changes.length === 0) return items(['No file has changed.'])
  const unlisted = changes.length - LISTED_CHANGES
  return [
    ...changes.slice(0, LISTED_CHANGES).map(({ kind, path }) => `- ${kind}: ${code(path)}`),
    ...items(unlisted > 0 ? [`and ${plural(unlisted, 'more file')}`] : []),
  ]
}

const doneLines = (run: Run) =>
  items([
    ...(run.report.summary ? [`The agent's own summary: ${run.report.summary}`] : []),
    ...run.plan
      .filter(({ status }) => status === 'done')
      .map(({ id, title }) => `${id}, by the agent's word: ${title}`),
  ])

const noteLines = (run: Run, ...kinds: Note['kind'][]) =>
  notesOf(run, ...kinds).map(({ round, text }) => `Round ${round}: ${text}`)

function nextLines(run: Run): string[] {
  const { criteria, findings } = run.verdict
  const { nextStep, carryForward } = run.report
  return items([
    ...criteria.filter(({ status }) => status !== 'pass').map(({ id }) => `${id} is still open.`),
    ...findings
      .filter(({ status }) => status !== 'pass')
      .map(({ detail, enforced }) => (enforced ? detail : `Observed only: ${detail}`)),
    ...openTasks(run).map(({ id, title, status }) => `${id} (${status}): ${title}`),
    ...noteLines(run, 'question'),
    ...(run.state === 'done'
      ? []
      : [nextStep, carryForward].flatMap((text) => (text ? [`The agent's note: ${text}`] : []))),
  ])
}

/** What a person can type to go on, without the `longloop` or `/run` in front. */
function waysOn(run: Run): string[] {
  if (!isResumable(run.state)) return []
  return [
    ...(run.verdict.review ? ['diff', 'accept'] : []),
    ...(run.reason === 'needs-human' ? ['answer "your answer"'] : []),
    ...resumeCommands(run),
  ]
}

const headline = (run: Run) => `${run.id}: ${run.state}${run.reason ? ` (${run.reason})` : ''}`

/** Everything a person needs in order to trust a Run, or to carry on from it. */
export function renderHandoff(
  run: Run,
  { changes, tree, now }: { changes: Change[] | undefined; tree: Digest; now: number },
): string {
  const { contract, verdict, spent, best } = run
  const judge = verdict.review?.judge
  const ways = waysOn(run)
  return [
    `# ${headline(run)}`,
    '',
    ...(run.detail ? [plain(run.detail), ''] : []),
    quote(contract.objective),
    '',
    `- Verdict: **${verdict.status}**${verdict.tree === tree ? '' : ' (stale)'}. ${formatScore(verdict)}. Assurance: ${contract.assurance}. Isolation: ${verdict.isolation.kind}.`,
    `- Spent: ${budgetOf(run, now).map(formatGauge).join(', ')}.`,
    `- Not counted in those tokens: ${formatCount(spent.cacheReads)} cache reads, ${formatCount(spent.verification)} on verification.`,
    ...(contract.budget.cost === undefined && spent.cost > 0
      ? [`- Cost: ${DIMENSIONS.cost.format(spent.cost)}.`]
      : []),
    `- Best state: ${best.round === 0 ? 'the start' : `round ${best.round}`}, with ${plural(best.criteria, 'criterion', 'criteria')} and ${plural(best.tests, 'test')} passing${best.tree === tree ? '' : '. `longloop restore best` brings it back'}.`,
    '',
    ...section('Risks', items(risks(run, tree))),
    '## Criteria',
    '',
    ...contract.acceptance.flatMap((criterion) => criterionLines(run, criterion)),
    ...section('The changed judge', judge ? [plain(judge.summary), '', quote(judge.diff)] : []),
    ...section('What is done', [...doneLines(run), ...changeLines(changes)]),
    ...section('What is next', nextLines(run)),
    ...section('Decisions', items(noteLines(run, 'decision', 'assumption'))),
    ...section('Dead ends', items(noteLines(run, 'dead-end'))),
    ...section(
      'Pinned instructions',
      items(
        run.pins.map(
          ({ id, text, question }) => `${id}: ${text}${question ? ` (in answer to: ${question})` : ''}`,
        ),
      ),
    ),
    ...section(
      'How to go on',
      ways.length > 0
        ? [
            'In the workspace, or with `/run` in a LongLoop session:',
            '',
            quote(ways.map((way) => `longloop ${way}`).join('\n')),
          ]
        : [],
    ),
  ].join('\n')
}

/** The summary and text that the session shows at a stop. */
export function stopNotice(run: Run): [summary: string, text: string] {
  const summary = `LongLoop ${headline(run)}. ${formatScore(run.verdict)}.`
  const ways = waysOn(run).map((way) => `/run ${way}`)
  const lines = [
    summary,
    clip(run.detail ?? '', 1000),
    `Spent: ${budgetOf(run, run.updatedAt).map(formatGauge).join(', ')}.`,
    `Handoff: ${RECORDS_FOLDER}/${run.id}-handoff.md`,
    ways.length > 0 && `A person can go on with: ${ways.join(', ')}`,
  ]
  return [summary, lines.filter(Boolean).join('\n')]
}
