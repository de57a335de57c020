import { completion, exhaustion } from '@longloop/governors'
import { formatGauge, formatScore, isFinal, isResumable } from 'longloop/run'
import type { Amendment, Intent } from 'longloop/schema'
import { assertVacant, discardDraft, occupy } from 'longloop/store/writer'
import { withLimits } from '../config.ts'
import { verifyAside } from '../gate.ts'
import { stopRun } from '../records/stop.ts'
import { assertAgentIdle } from './agent-idle.ts'
import { accepts, amend, reviewAmendments } from './amend.ts'
import { arm, ownerFor } from './arm.ts'
import type { Sitting } from './desk.ts'
import { abortion, applyAnswer, applyPin, refuse } from './driven-intents.ts'
import { restore } from './restore.ts'

function confirm(sitting: Sitting): string[] {
  const { desk, caller, journal } = sitting
  if (journal.run.state !== 'draft') throw refuse(journal.run, 'only a draft is confirmed')
  const owner = ownerFor(desk, caller)
  if (journal.run.proposedBy === 'model')
    assertAgentIdle(desk, journal.run, "Confirming the agent's own draft")
  occupy(desk.store, journal.run, () => arm(sitting, owner))
  return []
}

async function resume(
  sitting: Sitting,
  { budget, answer, mode }: Omit<Extract<Intent, { kind: 'resume' }>, 'kind'>,
) {
  const { desk, caller, journal } = sitting
  const { run } = journal
  if (!isResumable(run.state)) throw refuse(run, 'confirm it instead')
  const owner = ownerFor(desk, caller)
  assertVacant(desk.store, run.workspace, run.id)
  const limits = withLimits(run.contract.budget, budget, desk.config)
  const spent = exhaustion({ ...run, contract: { ...run.contract, budget: limits } }, Date.now())
  if (spent && run.state === 'exhausted')
    throw refuse(run, `it has used ${formatGauge(spent)}. Resume it with a higher total`)

  const raised = JSON.stringify(limits) !== JSON.stringify(run.contract.budget)
  const notes = budget && raised ? await amend(sitting, [{ kind: 'budget', budget }]) : []
  if (answer) applyAnswer(journal, owner, answer)
  if (mode) journal.append({ type: 'mode-set', mode })
  occupy(desk.store, run, () => arm(sitting, owner))
  return notes
}

/** Runs the gate on the workspace as it is, and again looks at the workspace before anyone relies on a pass. */
async function verifyNow({ desk, caller, gate }: Sitting): Promise<void> {
  await gate.observe()
  const verdict = await gate.verify({ trigger: 'person', evaluate: true }, desk.gateContext(caller))
  if (verdict.status === 'pass') await gate.observe()
}

async function verify(sitting: Sitting): Promise<string[]> {
  const { desk, caller, journal, gate } = sitting
  const { run } = journal
  if (!isResumable(run.state)) {
    // The record of a draft or a finished Run is left as it is.
    const verdict = await verifyAside(gate.verifier, run, desk.gateContext(caller))
    return [`On the workspace as it is now, the verdict is ${verdict.status}: ${formatScore(verdict)}.`]
  }
  await verifyNow(sitting)
  const done = completion(run, run.state === 'exhausted')
  if (done?.kind === 'stop')
    await stopRun(journal, gate, { to: 'done', reason: done.reason, detail: done.why })
  return []
}

async function amendAndSettle(sitting: Sitting, amendments: Amendment[]): Promise<string[]> {
  const { journal, gate } = sitting
  const { run } = journal
  if (!accepts(amendments)) return amend(sitting, amendments)
  if (run.state === 'draft') throw refuse(run, 'there is no work to accept yet')
  const changes = await amend(sitting, amendments)
  await verifyNow(sitting)
  if (run.verdict.status === 'pass' && run.verdict.tree === run.tree)
    await stopRun(journal, gate, {
      to: 'done',
      reason: 'accepted',
      detail: `A person ${changes.join(' and ')}.`,
    })
  return changes
}

/** Acts on a person's intent for a Run that nobody drives. Returns notes for the person. */
export async function applyAtRest(sitting: Sitting, intent: Intent): Promise<string[]> {
  const { desk, caller, journal, gate } = sitting
  const { run } = journal
  if (isFinal(run.state) && intent.kind !== 'restore' && intent.kind !== 'verify')
    throw refuse(run, 'it has ended')
  switch (intent.kind) {
    case 'confirm':
      return confirm(sitting)
    case 'resume':
      return resume(sitting, intent)
    case 'answer':
      if (!isResumable(run.state)) throw refuse(run, 'it has asked nothing')
      if (desk.sessionOf(caller)) return resume(sitting, { answer: intent.text })
      journal.append({ type: 'pinned', text: intent.text, kind: 'answer' })
      return ['The answer is recorded. `longloop resume` goes on with it.']
    case 'pause':
      if (run.state === 'paused' || run.state === 'suspended') return [`${run.id} is already ${run.state}.`]
      throw refuse(run, 'there is nothing to pause')
    case 'step':
      throw refuse(run, run.state === 'draft' ? 'confirm it first' : 'resume it first')
    case 'stop':
      if (run.state !== 'draft') return stopRun(journal, gate, abortion(intent.reason)).then(() => [])
      journal.close()
      discardDraft(desk.store, run)
      return [`The draft ${run.id} is discarded.`]
    case 'steer':
    case 'unpin':
      applyPin(journal, intent)
      return []
    case 'verify':
      return verify(sitting)
    case 'amend':
      return amendAndSettle(sitting, intent.amendments)
    case 'accept':
      return amendAndSettle(sitting, reviewAmendments(run))
    case 'restore':
      return restore(sitting, intent.snapshot)
  }
}
