import type { Snapshots } from '@longloop/verify'
import type { Diff } from 'longloop'
import { type Run, snapshotOf } from 'longloop/run'
import type { SnapshotRef } from 'longloop/schema'
import { writeHandoff } from './stop.ts'

export const handoffNow = async (run: Run, snapshots: Snapshots) =>
  writeHandoff(run, snapshots, await snapshots.digest(run.preflight))

export async function diffOf(run: Run, snapshots: Snapshots, snapshot?: SnapshotRef): Promise<Diff> {
  const from = snapshotOf(
    run,
    typeof snapshot === 'number' ? Math.max(0, Math.min(snapshot - 1, run.rounds.length)) : 0,
  )
  return snapshots.diff(
    from,
    snapshot === undefined ? await snapshots.observe(run.preflight) : snapshotOf(run, snapshot),
  )
}
