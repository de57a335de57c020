import { isWithin } from 'longloop/paths'
import type { Isolation } from 'longloop/schema'
import type { Place } from '../tree/types.ts'
import type { HostSandbox } from '../verifier.ts'
import type { Kind } from './plan.ts'
import type { Visit } from './types.ts'

type Options = Pick<Visit, 'sandbox' | 'network'>

async function isUnconfined(sandbox: HostSandbox | undefined, folder: string): Promise<boolean> {
  try {
    return (await sandbox?.confine(['true'], folder))?.length === 1
  } catch {
    // Each command reports this for itself, as one that could not start.
    return false
  }
}

export async function isolationOf(
  place: Place,
  kind: Kind,
  { sandbox, network }: Options,
): Promise<Isolation> {
  if (kind !== 'portable') return { kind: 'bubblewrap', gaps: [] }
  const gaps = [
    'A check can read the live workspace and the DSH home by their full paths.',
    'A process that hides from its parent can outlive its check.',
  ]
  if (!network) gaps.push('A check can use the network.')
  if (await isUnconfined(sandbox, place.store))
    gaps.push("A check can write anywhere, since the session's shell has no sandbox.")
  else if ([place.workspace, place.home].some((folder) => isWithin('/tmp', folder)))
    gaps.push(
      "The host's sandbox may let a check write under /tmp, which holds the workspace or the DSH home.",
    )
  return { kind, gaps }
}
