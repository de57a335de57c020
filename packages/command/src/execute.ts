import { isDriven, isFinal, metricsOf, type Run, summarize } from 'longloop/run'
import type { IntentInput, SnapshotRef } from 'longloop/schema'
import { formatCount, LongLoopError, plural } from 'longloop/util'
import { helpText } from './grammar/help.ts'
import { hasFlag, type Request, valueOf } from './grammar/parse.ts'
import type { CommandName } from './grammar/table.ts'
import { type Handler, type Reply, runOf, type Scene } from './scene.ts'
import { paragraphs } from './text/columns.ts'
import { metricsText } from './text/metrics.ts'
import { preflightText } from './text/preflight.ts'
import { listText, nextLines, stateLine, statusText } from './text/status.ts'
import { verdictText } from './text/verdict.ts'

// Reading input takes zod and a YAML parser, which `longloop status` should not wait for.
const inputs = () => import('./inputs.ts')

async function statusOf(run: Run, { runs, surface }: Scene): Promise<Reply> {
  const view = { stale: (await runs.currentTree(run)) !== run.verdict.tree, now: Date.now(), surface }
  return { text: statusText(run, view), json: summarize(run, view), run }
}

/** The reply to a change. It does not walk the workspace, which the Run may already be editing. */
const changed = (run: Run, scene: Scene, text: string): Reply => ({
  text: paragraphs([text], nextLines(run, scene.surface)),
  json: { id: run.id, state: run.state, reason: run.reason ?? null },
  run,
})

const sentence = (note: string) => note.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.')

/** A command that is one intent. `effect` says what it did, where the Run's state does not. */
const sending =
  (
    intentOf: (request: Request, run: Run) => IntentInput | Promise<IntentInput>,
    effect?: (run: Run) => string,
  ): Handler =>
  async (request, scene) => {
    const target = runOf(request, scene)
    const { run, notes } = await scene.runs.send(scene.caller, await intentOf(request, target), target.id)
    if (run.state === 'draft' && request.command === 'stop')
      return { text: notes.join('\n'), json: { notes } }
    const standing = run.state === 'draft' ? preflightText(run) : stateLine(run)
    const reply = changed(
      run,
      scene,
      [effect?.(run), ...notes.map(sentence), standing].filter(Boolean).join('\n'),
    )
    return { ...reply, json: { ...reply.json, notes } }
  }

function snapshotRef(text = ''): SnapshotRef {
  if (text === 'best' || text === 'undo') return text
  if (/^\d+$/.test(text)) return Number(text)
  throw new LongLoopError(
    'bad-input',
    `"${text}" is not a snapshot. Give a round (0 is the start), best or undo.`,
  )
}

function acceptance({ text }: Request): IntentInput {
  if (text === undefined) return { kind: 'accept' }
  const amendments = (text.match(/[^\s,]+/g) ?? []).map((word) =>
    word === 'judge' ? { kind: 'accept-judge' as const } : { kind: 'accept' as const, id: word },
  )
  return { kind: 'amend', amendments }
}

const start: Handler = async (request, scene) => {
  const { runs, caller, signal } = scene
  if (hasFlag(request, 'yes') && hasFlag(request, 'draft'))
    throw new LongLoopError('bad-input', 'Give either --yes or --draft.')
  const contract = await (await inputs()).contractOf(request, caller.workspace)
  const [yes, draft, manual] = (['yes', 'draft', 'manual'] as const).map((flag) => hasFlag(request, flag))
  const run = await runs.start(caller, contract, { yes, draft, manual, signal })
  return changed(run, scene, preflightText(run))
}

const verifyForRun = sending(
  () => ({ kind: 'verify' }),
  (run) => (isDriven(run.state) ? '' : `${verdictText(run.contract, run.verdict)}\n`),
)

/** In a session the verdict is the Run's, and can complete it. Anywhere else the gate runs alone and records nothing. */
const verify: Handler = async (request, scene) => {
  const { runs, caller, surface, signal } = scene
  const flags = request.flags.filter(({ name }) => name !== 'json')
  if (flags.length > 0 && !flags.some(({ name }) => ['contract', 'check', 'accept', 'file'].includes(name)))
    throw new LongLoopError(
      'bad-input',
      `--${flags[0]?.name} needs --check or --contract. A Run's terms change by amend.`,
    )
  const given =
    flags.length > 0 && (await (await inputs()).contractOf(request, caller.workspace, 'Pass the checks'))
  const current = given ? undefined : runOf(request, scene)
  if (surface === 'session' && current && current.state !== 'draft' && !isFinal(current.state))
    return verifyForRun(request, scene)
  const { contract, verdict } = await runs.verify(caller, given || undefined, signal)
  const { status, criteria, findings, risks, isolation } = verdict
  return {
    text: verdictText(contract, verdict),
    json: { verdict: { status, stale: false, criteria, findings, risks, isolation } },
    negative: status !== 'pass',
  }
}

const prune: Handler = async (request, { runs, caller }) => {
  const keep = valueOf(request, 'keep')
  if (keep !== undefined && !/^\d+$/.test(keep))
    throw new LongLoopError('bad-input', `--keep ${keep}: it must be a whole number.`)
  const freed = await runs.prune(caller.workspace, keep === undefined ? undefined : Number(keep))
  const text = `Dropped ${plural(freed.objects, 'stored object')}, ${formatCount(freed.bytes)} bytes. Every journal is kept.`
  return { text, json: freed }
}

/** A command about all of a workspace's Runs, which names any that it could not count. */
const overRuns =
  (replyFor: (all: Run[]) => Reply): Handler =>
  (_, { runs, caller: { workspace } }) => {
    const leftOut = runs.damaged(workspace)
    const notices = leftOut.map(
      (id) => `${id} is left out, as its journal cannot be read. See: longloop audit ${id}`,
    )
    const { text, json } = replyFor(runs.list(workspace))
    const shown = paragraphs(text ? [text] : [], notices) || 'This workspace has no Run yet.'
    return { text: shown, json: { ...json, leftOut } }
  }

const HANDLERS: Partial<Record<CommandName, Handler>> = {
  start,
  verify,
  prune,
  status: (request, scene) => statusOf(runOf(request, scene), scene),
  confirm: sending(() => ({ kind: 'confirm' })),
  pause: sending(() => ({ kind: 'pause' })),
  resume: sending(async (request) => (await inputs()).resumeOf(request)),
  stop: sending(({ text }) => ({ kind: 'stop', reason: text })),
  step: sending(() => ({ kind: 'step' })),
  answer: sending(({ text = '' }) => ({ kind: 'answer', text })),
  steer: sending(
    ({ text = '' }) => ({ kind: 'steer', text }),
    ({ pins }) => `Pinned as ${pins.at(-1)?.id}.`,
  ),
  unpin: sending(({ text = '' }) => ({ kind: 'unpin', id: text })),
  accept: sending(acceptance),
  restore: sending(
    ({ text }) => ({ kind: 'restore', snapshot: snapshotRef(text) }),
    () =>
      'The workspace is restored. What that replaced is kept: each `restore undo` brings back the next kept state.',
  ),
  amend: sending(async (request, { contract }) => ({
    kind: 'amend',
    amendments: (await inputs()).amendmentsOf(request, contract),
  })),
  async handoff(request, scene) {
    const run = runOf(request, scene)
    const { markdown, path } = await scene.runs.handoff(run)
    return { text: markdown.trimEnd(), json: { id: run.id, handoff: path, markdown } }
  },
  async diff(request, scene) {
    const snapshot = request.text === undefined ? undefined : snapshotRef(request.text)
    const diff = await scene.runs.diff(runOf(request, scene), snapshot)
    return { text: diff.changes.length > 0 ? diff.patch.replace(/\n$/, '') : 'Nothing changed.', json: diff }
  },
  async skill(request, scene) {
    const { saveRunAsSkill } = await import('longloop/knowledge')
    const path = saveRunAsSkill(runOf(request, scene), request.text)
    return { text: `Saved ${path}.`, json: { path } }
  },
  list: overRuns((all) => {
    const rows = all.map(({ id, state, reason = null, spent, createdAt, contract: { objective } }) => {
      return { id, state, reason, rounds: spent.rounds, createdAt, objective }
    })
    return { text: listText(all), json: { runs: rows } }
  }),
  metrics: overRuns((all) => {
    const metrics = metricsOf(all)
    return { text: metricsText(metrics), json: metrics }
  }),
  help({ text }, { surface }) {
    const help = helpText(surface, text)
    return { text: help, json: { help } }
  },
}

/** Carries out any command that `/run` and `longloop` share. */
export async function execute(request: Request, scene: Scene): Promise<Reply> {
  const handler = HANDLERS[request.command]
  if (!handler) throw new LongLoopError('bad-input', `${request.command} is a terminal command.`)
  return handler(request, scene)
}
