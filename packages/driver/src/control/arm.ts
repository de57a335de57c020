import type { Caller, Session } from 'longloop'
import type { Run } from 'longloop/run'
import { Mailbox } from 'longloop/store/writer'
import { estimateTokens, LongLoopError } from 'longloop/util'
import { Drive } from '../drive/drive.ts'
import { sandboxOf } from '../gate.ts'
import { withdrawLedgers } from '../records/stop.ts'
import type { Desk, Sitting } from './desk.ts'
import { applyToDrive } from './driven-intents.ts'

/** The session that would take the rounds. */
export function ownerFor(desk: Desk, caller: Caller): Session {
  const session = desk.sessionOf(caller)
  if (!session)
    throw new LongLoopError(
      'refused',
      'That needs a DSH session: use `longloop run` or `longloop resume`, or /run in one.',
    )
  if (!session.hasTool('run_finish'))
    throw new LongLoopError(
      'refused',
      "This session has none of LongLoop's tools. Start one on the LongLoop preset.",
    )
  return session
}

/** What the person said last, while the Run was not listening, as far as the allowance goes. */
function earlierMessages(run: Run, owner: Session): string[] {
  const since = run.session === undefined ? 0 : (run.rounds.at(-1)?.startedAt ?? 0)
  const known = new Set(run.history.pinnedTexts)
  const kept: string[] = []
  let room = run.policy.pinnedTokens
  for (const { text, at } of owner.personMessages().toReversed()) {
    const size = estimateTokens(text)
    if (at < since || known.has(text) || !text.trim() || size > room) continue
    room -= size
    known.add(text)
    kept.unshift(text)
  }
  return kept
}

/** Gives the Run to `owner` and starts driving it. Call it inside `occupy`; the drive takes over the journal. */
export function arm({ desk, caller, journal, gate }: Sitting, owner: Session): void {
  const { run } = journal
  const earlier = earlierMessages(run, owner)
  withdrawLedgers(run, desk.store)
  journal.append({ type: 'attached', session: owner.id, canAsk: caller.canAsk ?? true, policy: desk.policy })
  for (const text of earlier) journal.append({ type: 'pinned', text, kind: 'earlier' })
  journal.append({ type: 'moved', to: 'armed' })
  owner.disarmGoal()
  const drive = new Drive(journal, gate, owner, sandboxOf(desk.host, owner))
  const sitting = { desk, caller: { workspace: run.workspace, session: owner.id }, journal, gate }
  desk.drives.launch(drive, new Mailbox(desk.store, run), (intent) => applyToDrive(sitting, drive, intent))
}
