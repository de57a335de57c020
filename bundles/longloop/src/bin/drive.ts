import { setTimeout as sleep } from 'node:timers/promises'
import {
  execute,
  nextLines,
  preflightText,
  type Reply,
  runOf,
  type Scene,
  stateLine,
} from '@longloop/command'
import type { Request } from '@longloop/command/grammar'
import { awaitsStep, excusable, isDriven, type Run, summarize } from 'longloop/run'
import type { IntentInput } from 'longloop/schema'
import { failureOf, formatDuration, LongLoopError } from 'longloop/util'
import { ask } from './ask.ts'
import { report } from './output.ts'
import type { TerminalRuns } from './runs.ts'

export type TerminalScene = Scene & { runs: TerminalRuns }

const POLL_MS = 100

const send = async ({ runs, caller }: Scene, run: Run, intent: IntentInput) =>
  (await runs.send(caller, intent, run.id)).run

/** Asks until the person starts the draft. Anything else discards it. */
async function confirm(draft: Run, scene: Scene): Promise<Run> {
  let run = draft
  while (scene.caller.canAsk) {
    const failing = excusable(run)
    const choices = failing.length > 0 ? 'y, n, or the numbers of tests to excuse' : 'y/N'
    const answer = (await ask(`Start this Run? [${choices}] `, scene.signal)) ?? ''
    if (/^(y|yes|是)$/i.test(answer)) return send(scene, run, { kind: 'confirm' })
    if (!/^\d[\d\s,]*$/.test(answer)) break
    const tests = (answer.match(/\d+/g) ?? []).map((number) => failing[Number(number) - 1]?.test)
    if (!tests.every((test) => test !== undefined)) continue
    run = await send(scene, run, {
      kind: 'amend',
      amendments: tests.map((test) => ({ kind: 'excuse', test })),
    })
    report(`\n${preflightText(run)}\n`)
  }
  await send(scene, run, { kind: 'stop' })
  const noTerminal =
    'This Run needs confirming, and there is no terminal to ask on. Add --yes to start it as it is.'
  const why = scene.caller.canAsk ? ['The Run was not confirmed.'] : [noTerminal, ...run.preflight.warnings]
  throw new LongLoopError('refused', why.join('\n'))
}

const awaitsPerson = (run: Run) => awaitsStep(run) || run.wait?.on === 'person'

/** Takes a step or an answer from the person at this terminal. */
async function consult(run: Run, scene: Scene, signal: AbortSignal): Promise<void> {
  const stepping = awaitsStep(run)
  if (!scene.caller.canAsk) return report(nextLines(run, 'terminal').join('\n'))
  const prompt = stepping ? 'Enter starts the round. Or type an instruction for it: ' : 'Your answer: '
  let text = await ask(prompt, signal)
  while (text === '' && !stepping) text = await ask(prompt, signal)
  if (text === undefined) return
  if (text) await send(scene, run, { kind: stepping ? 'steer' : 'answer', text })
  if (stepping) await send(scene, run, { kind: 'step' })
}

/** Tells the Run's story from its journal, and returns the Run once the host has let go of it. */
async function follow(started: Run, shown: number, scene: TerminalScene): Promise<Run> {
  const { id, workspace } = started
  const since = Date.now()
  let consulting: { round: number; step: boolean; stop: AbortController } | undefined

  function show(run: Run): void {
    const moments = run.moments.slice(shown)
    shown += moments.length
    const [round, step] = [run.rounds.length, awaitsStep(run)]
    if (!awaitsPerson(run) || consulting?.round !== round || consulting.step !== step) {
      consulting?.stop.abort()
      consulting = undefined
    }
    for (const { at, text } of moments)
      report(`${formatDuration(Math.max(1000, at - since)).padStart(7)}  ${text}`)
    if (consulting || !awaitsPerson(run)) return
    consulting = { round, step, stop: new AbortController() }
    consult(run, scene, consulting.stop.signal).catch((error) => report(failureOf(error).message))
  }

  const settled = (await scene.runs.host()).call('settle', { id }).catch((error: unknown) => {
    // A host that died leaves its Run suspended. No other state on disk is taken for this command's outcome.
    const run = scene.runs.find(workspace, id)
    if (run?.state !== 'suspended') throw error
    report(failureOf(error).message)
    return run
  })
  try {
    for (;;) {
      const ended = await Promise.race([settled, sleep(POLL_MS, undefined, { ref: false })])
      const run = ended ?? scene.runs.store.findIfSound(started)
      if (run) show(run)
      if (ended) return ended
    }
  } finally {
    consulting?.stop.abort()
  }
}

/** The Run's outcome stands even where its workspace can no longer be read, or take the handoff. */
async function conclude(run: Run, { runs }: Scene): Promise<Reply> {
  const orReport = (error: unknown) => report(failureOf(error).message)
  const tree = await runs.currentTree(run).catch(orReport)
  const handoff = await runs.handoff(run).catch(orReport)
  const summary = summarize(run, { stale: tree !== run.verdict.tree, now: Date.now() })
  const outcome = `${run.id} is ${run.state}.${handoff ? ` Handoff: ${handoff.path}` : ''}`
  report(['', outcome, ...nextLines(run, 'terminal'), ''].join('\n'))
  return {
    text: handoff?.markdown.trimEnd() ?? stateLine(run),
    json: { ...summary, handoff: handoff?.path ?? null },
    run,
  }
}

/** `run`, `resume` and `confirm`: sets the Run going in a host of our own, and stays until it stops. */
export async function drive(request: Request, scene: TerminalScene): Promise<Reply> {
  const before = request.command === 'start' ? undefined : runOf(request, scene)
  if (before && isDriven(before.state))
    throw new LongLoopError('conflict', `${before.id} is already ${before.state} in another process.`)
  const shown = before?.moments.length ?? 0

  const { run = runOf(request, scene) } = await execute(request, scene)
  report(before ? `Continuing ${run.id}: ${run.contract.objective}` : `${preflightText(run)}\n`)
  const stopped = await follow(run.state === 'draft' ? await confirm(run, scene) : run, shown, scene)

  return conclude(stopped, scene)
}
