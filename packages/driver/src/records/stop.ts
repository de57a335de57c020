import { randomUUID } from 'node:crypto'
import { lstatSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Snapshots } from '@longloop/verify'
import type { Change } from 'longloop'
import { recordPath, roundInFlight, type Run } from 'longloop/run'
import type { Contract, Digest } from 'longloop/schema'
import type { Store } from 'longloop/store'
import { faultPoint } from 'longloop/store/fault'
import type { Journal } from 'longloop/store/writer'
import { failureOf, LongLoopError } from 'longloop/util'
import type { Stop } from '../drive/drive.ts'
import type { Gate } from '../gate.ts'
import { renderHandoff } from './handoff.ts'

/** The records quote what a person said, and share a folder with files that are meant for git. */
const GITIGNORE = '# The records of Runs. Empty this file to commit them.\n/R-*\n/.gitignore\n'

/** The agent can plant links in the workspace, and this process is outside its sandbox: none is followed. */
function writeRecord(path: string, content: string | Buffer): void {
  const folder = dirname(path)
  const found = lstatSync(folder, { throwIfNoEntry: false })
  if (!found) mkdirSync(folder)
  else if (!found.isDirectory()) throw new LongLoopError('refused', `${folder} is not a plain folder.`)
  const ignore = join(folder, '.gitignore')
  if (!lstatSync(ignore, { throwIfNoEntry: false })) writeFileSync(ignore, GITIGNORE, { flag: 'wx' })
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

/** Nothing is awaited between the stop and its records, so that whoever sees the one finds the others. */
async function settle(journal: Journal, gate: Gate, stop?: Stop): Promise<void> {
  const changes = await changesOf(journal.run, gate.verifier)
  if (roundInFlight(journal.run)) journal.append({ type: 'round-ended', outcome: 'unknown' })
  if (stop) journal.append({ type: 'moved', ...stop })
  writeRecords(journal, changes)
}

export const stopRun = (journal: Journal, gate: Gate, stop: Stop) => settle(journal, gate, stop)

/** For a Run that has already stopped. */
export const updateRecords = (journal: Journal, gate: Gate) => settle(journal, gate)

const hasHidden = ({ acceptance }: Contract) => acceptance.some(({ hidden }) => hidden)

/** A ledger tells where hidden checks are, so none is left for the worker's searches to find. Its journal stays. */
export function withdrawLedgers(run: Run, store: Store): void {
  if (!hasHidden(run.contract)) return
  for (const { id, contract } of store.list(run.workspace))
    if (hasHidden(contract)) rmSync(recordPath({ ...run, id }, 'ledger.jsonl'), { force: true })
}
