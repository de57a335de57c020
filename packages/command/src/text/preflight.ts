import { budgetOf, DIMENSIONS, excusable, type Run } from 'longloop/run'
import { listOf, plural } from 'longloop/util'
import { paragraphs, section } from './columns.ts'
import { isolationLines, resultLines } from './verdict.ts'

const MAX_FAILING = 20

function termLines(run: Run): string[] {
  const { contract, preflight, manual } = run
  const limits = budgetOf(run, run.updatedAt).map(
    ({ name, limit }) => `${DIMENSIONS[name].label} ${DIMENSIONS[name].format(limit)}`,
  )
  const { files, paths } = preflight.judge
  const relaxed = Object.entries(contract.gates).filter(([, how]) => how !== 'enforce')
  const terms = {
    Deliverable: contract.deliverable,
    Files: contract.deliverables.map(({ path, glob }) => path ?? glob).join(', '),
    Constraints: contract.constraints.join('; '),
    'Out of scope': contract.nonGoals.join('; '),
    Judge: files > 0 ? `${plural(files, 'file')} pinned: ${listOf(paths, 5, files)}` : 'no file pinned',
    Frozen: contract.freeze.join(', '),
    Thawed: contract.thaw.join(', '),
    Excused: listOf(contract.excuse, MAX_FAILING),
    'Checks may use': [
      ...contract.expose,
      ...contract.env,
      ...(contract.network ? ['the network'] : []),
    ].join(', '),
    Limits: limits.join(', '),
    Mode: contract.mode + (manual ? ', stepped by hand' : ''),
    Assurance: contract.assurance + (contract.review ? `, ${plural(contract.review, 'gap audit')}` : ''),
    Gates: relaxed.map(([name, how]) => `${name} ${how}`).join(', '),
  }
  return Object.entries(terms).flatMap(([name, value]) => (value ? [`${name}: ${value}`] : []))
}

function failingLines(run: Run): string[] {
  const failing = excusable(run).map(({ test, flaky }, at) => `${at + 1}. ${test}${flaky ? ' (flaky)' : ''}`)
  const more = failing.length - MAX_FAILING
  return section('Tests that fail now, and must pass unless excused', [
    ...failing.slice(0, MAX_FAILING),
    ...(more > 0 ? [`and ${more} more`] : []),
  ])
}

/** What a Run is held to, and what preflight found. The contract's text is shown whole: a person confirms it. */
export function preflightText(run: Run): string {
  const { contract, preflight } = run
  return paragraphs(
    [`${run.id} ${run.state === 'draft' ? 'is a draft' : 'started'}: ${contract.objective}`],
    section('Criteria at the start', resultLines(contract, preflight.verdict)),
    [...termLines(run), ...isolationLines(preflight.verdict.isolation)],
    failingLines(run),
    section('Notes', preflight.notes),
    section('Warnings', preflight.warnings),
  )
}
