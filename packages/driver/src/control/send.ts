import { setTimeout as sleep } from 'node:timers/promises'
import type { Caller } from 'longloop'
import type { Run } from 'longloop/run'
import { Intent, type IntentInput, parse } from 'longloop/schema'
import { INTENT_LIFETIME_MS, Journal, Mailbox, whileStoring } from 'longloop/store/writer'
import { LongLoopError } from 'longloop/util'
import { updateRecords } from '../records/stop.ts'
import type { Desk } from './desk.ts'
import { applyToDrive } from './driven-intents.ts'
import { applyAtRest } from './resting-intents.ts'

const POLL_MS = 20

type Outcome = { run: Run; notes: string[] }

async function applyHeld(desk: Desk, caller: Caller, journal: Journal, intent: Intent): Promise<Outcome> {
  const { run } = journal
  try {
    const gate = desk.hold(journal)
    // The process that died wrote no handoff.
    if (run.state === 'suspended') await updateRecords(journal, gate)
    const { seq, state } = run
    const notes = await whileStoring(desk.store, run.workspace, () =>
      applyAtRest({ desk, caller, journal, gate }, intent),
    )
    if (run.seq > seq && run.state === state && state !== 'draft') await updateRecords(journal, gate)
    return { run, notes }
  } finally {
    if (desk.drives.get(run.id)?.journal !== journal) journal.close()
  }
}

/** Leaves the intent for whoever holds the Run. Returns nothing if they let go without taking it. */
async function post(desk: Desk, run: Run, input: IntentInput): Promise<Outcome | undefined> {
  const { store } = desk
  const letter = new Mailbox(store, run).post(input)
  const deadline = Date.now() + INTENT_LIFETIME_MS
  let releasedAt: number | undefined
  try {
    for (;;) {
      await sleep(POLL_MS)
      const reply = letter.reply()
      if (reply && 'failure' in reply) throw new LongLoopError(reply.failure.code, reply.failure.message)
      if (reply) return { run: store.find(run.workspace, run.id) ?? run, notes: reply.notes }
      if (!store.isHeld(run)) {
        if (letter.withdraw()) return undefined
        // A stop is answered just after the lock is released.
        releasedAt ??= Date.now()
        if (Date.now() - releasedAt > INTENT_LIFETIME_MS / 6)
          throw new LongLoopError(
            'conflict',
            `The process that held ${run.id} ended before it answered. Check its status.`,
          )
      } else if (Date.now() > deadline && letter.withdraw())
        throw new LongLoopError(
          'conflict',
          `Another process holds ${run.id} and does not answer. Nothing was changed.`,
        )
    }
  } finally {
    letter.discard()
  }
}

/** Gets an intent to the Run's one writer: a drive here, this call itself, or another process. */
export async function send(desk: Desk, caller: Caller, run: Run, input: IntentInput): Promise<Outcome> {
  const intent = parse(Intent, input, 'The request')
  for (;;) {
    const drive = desk.drives.get(run.id)
    if (drive?.isHalted) {
      await desk.drives.settled(run.id)
      continue
    }
    if (drive) {
      const notes = await applyToDrive(
        { desk, caller, journal: drive.journal, gate: drive.gate },
        drive,
        input,
      )
      return { run: drive.run, notes }
    }
    const journal = Journal.open(desk.store, run)
    const outcome = journal ? await applyHeld(desk, caller, journal, intent) : await post(desk, run, input)
    if (outcome) return outcome
  }
}
