import type { Preflight } from 'longloop/schema'
import type { Pins } from './pins.ts'
import { Objects } from './tree/objects.ts'
import { operationsOn } from './tree/operations.ts'
import type { Place } from './tree/types.ts'
import type { Snapshots } from './verifier.ts'

/** One Run's snapshots, for a short-lived command: it loads no gate and starts no thread. */
export function snapshotsFor(place: Place, { pins }: Preflight): Snapshots {
  const { scope, config } = new Objects(place.store).record<Pins>(pins)
  const tree = operationsOn(place, config.tree)
  return {
    digest: () => tree.digest(scope),
    observe: () => tree.snapshot(scope),
    changes: tree.changes,
    diff: tree.diff,
  }
}
