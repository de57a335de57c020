import type { Session } from 'longloop'
import type { Run } from 'longloop/run'
import { Intent, parse } from 'longloop/schema'
import type { Journal } from 'longloop/store/writer'
import { LongLoopError } from 'longloop/util'
import type { Drive, Stop } from '../drive/drive.ts'
import { amend, reviewAmendments } from './amend.ts'
import type { Sitting } from './desk.ts'

export const refuse = ({ id, state }: Run, why: string) =>
  new LongLoopError('refused', `${id} is ${state}: ${why}.`)

export const abortion = (reason: string | undefined): Stop => ({
  to: 'aborted',
  reason: 'user',
  detail: reason ?? 'A person stopped it.',
})

/** The intents that are the same whether or not the Run is being driven. */
export function applyPin(journal: Journal, intent: Extract<Intent, { kind: 'steer' | 'unpin' }>): void {
  if (intent.kind === 'steer') return journal.append({ type: 'pinned', text: intent.text, kind: 'steering' })
  const id = intent.id.toUpperCase()
  if (!journal.run.pins.some((pin) => pin.id === id))
    throw new LongLoopError('not-found', `${journal.run.id} has no pin ${id}.`)
  journal.append({ type: 'unpinned', id })
}

/** A turn that is waiting inside the host's own dialog is ended, and the answer comes with the next round. */
export function applyAnswer(journal: Journal, owner: Session, text: string): void {
  journal.append({ type: 'pinned', text, kind: 'answer' })
  if (owner.openQuestion()) owner.cutTurn()
}

/** Acts on a person's intent for a Run that this process drives. Returns notes for the person. */
export async function applyToDrive(sitting: Sitting, drive: Drive, input: unknown): Promise<string[]> {
  const intent = parse(Intent, input, 'The request')
  const { run, journal } = drive
  switch (intent.kind) {
    case 'pause':
    case 'stop':
      drive.halt(
        intent.kind === 'stop'
          ? abortion(intent.reason)
          : { to: 'paused', reason: 'user', detail: 'A person paused it.' },
      )
      await sitting.desk.drives.settled(run.id)
      return []
    case 'confirm':
    case 'resume':
      throw new LongLoopError('conflict', `${run.id} is already ${run.state}.`)
    case 'restore':
      throw refuse(run, 'pause it before restoring a snapshot')
    case 'amend':
    case 'accept': {
      if (run.state !== 'armed' && run.wait?.on !== 'person') throw refuse(run, 'pause it before amending it')
      return drive.whileAmending(() =>
        amend(sitting, intent.kind === 'amend' ? intent.amendments : reviewAmendments(run)),
      )
    }
    case 'step':
      if (!run.manual) throw refuse(run, 'only a Run started with --manual is stepped')
      journal.append({ type: 'stepped' })
      break
    case 'answer':
      if (run.wait?.on !== 'person')
        throw refuse(run, 'it has asked nothing. To give it an instruction, steer it')
      applyAnswer(journal, drive.crew.owner, intent.text)
      drive.round?.cut()
      break
    case 'steer':
    case 'unpin':
      applyPin(journal, intent)
      break
    case 'verify':
      journal.append({ type: 'verify-requested' })
      drive.stir()
      return [drive.round ? 'The gate runs when this round ends.' : 'The gate is about to run.']
  }
  drive.stir()
  return []
}
