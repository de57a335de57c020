import { snapshotOf } from 'longloop/run'
import type { Digest, SnapshotRef } from 'longloop/schema'
import { assertVacant } from 'longloop/store/writer'
import { failureOf, listOf, LongLoopError } from 'longloop/util'
import type { Sitting } from './desk.ts'

/** What it replaces is recorded before any file is written, so a restore that is cut short can be undone too. */
export async function restore({ desk, journal, gate }: Sitting, snapshot: SnapshotRef): Promise<string[]> {
  const { run } = journal
  const { verifier } = gate
  const tree = snapshotOf(run, snapshot)
  const record = (replaced: Digest) =>
    journal.append({ type: 'restored', tree, replaced, isUndo: snapshot === 'undo' })
  assertVacant(desk.store, run.workspace, run.id)
  const found = await verifier.observe(run.preflight)
  // Refuses a snapshot that was pruned.
  await verifier.changes(found, tree)
  record(found)

  const { replaced, notKept } = await verifier.restore(run.preflight, tree).catch(async (error: unknown) => {
    const { code, message } = failureOf(error)
    journal.append({ type: 'noticed', text: `The restore did not finish: ${message}` })
    await gate.observe()
    throw new LongLoopError(code, `${message} What it replaced is kept for \`restore undo\`.`, {
      cause: error,
    })
  })
  if (replaced !== found) record(replaced)
  if (notKept.length === 0) return []
  await gate.observe()
  return [`Too large to have been kept, and left as they are: ${listOf(notKept)}.`]
}
