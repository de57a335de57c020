import { randomUUID } from 'node:crypto'
import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Snapshots } from '@longloop/verify'
import type { Change } from 'longloop'
import { recordPath, roundInFlight, type Run } from 'longloop/run'
import type { Digest } from 'longloop/schema'
import { faultPoint } from 'longloop/store/fault'
import type { Journal } from 'longloop/store/writer'
import { failureOf, LongLoopError } from 'longloop/util'
import type { Stop } from '../drive/drive.ts'
import type { Gate } from '../gate.ts'
import { renderHandoff } from './handoff.ts'

/** The agent can plant links in the workspace, and this process is outside its sandbox: none is followed. */
function writeRecord(path: string, content: string | Buffer): void {
  const folder = dirname(path)
  const found = lstatSync(folder, { throwIfNoEntry: false })
  if (!found) mkdirSync(folder)
  else if (!found.isDirectory()) throw new LongLoopError('refused', `${folder} is not a plain folder.`)
  const draft = `${path}.${randomUUID()}`
  try {
    writeFileSync(draft, content, { flag: 'wx' })
    renameSync(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}

/** The snapshots of an old Run may have been pruned; its handoff is still worth having. */
const changesOf = (run: Run, verifier: Snapshots) =>
  verifier.changes(run.preflight.verdict.tree, run.tree).catch(() => undefined)

export async function writeHandoff(run: Run, verifier: Snapshots, tree: Digest) {
  const markdown = renderHandoff(run, { changes: await changesOf(run, verifier), tree, now: Date.now() })
  const path = recordPath(run, 'handoff.md')
  writeRecord(path, markdown)
  return { markdown, path }
}

/** A workspace that cannot take the copies does not undo the stop: the journal holds everything. */
function writeRecords(journal: Journal, changes: Change[] | undefined): void {
  const { run } = journal
  try {
    writeRecord(
      recordPath(run, 'handoff.md'),
      renderHandoff(run, { changes, tree: run.tree, now: Date.now() }),
    )
    faultPoint('handoff-written')
    writeRecord(recordPath(run, 'ledger.jsonl'), readFileSync(journal.path))
  } catch (error) {
    journal.append({ type: 'noticed', text: `The handoff could not be written: ${failureOf(error).message}` })
  }
}

/** Records a stop, and writes the handoff and ledger copy in the same breath. Without `stop`, only rewrites those. */
export async function stopRun(journal: Journal, gate: Gate, stop?: Stop): Promise<void> {
  const changes = await changesOf(journal.run, gate.verifier)
  if (roundInFlight(journal.run)) journal.append({ type: 'round-ended', outcome: 'unknown' })
  if (stop) journal.append({ type: 'moved', ...stop })
  writeRecords(journal, changes)
}
