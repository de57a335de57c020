import { join, posix, relative, resolve } from 'node:path'
import { isWithin } from 'longloop/paths'
import { realPath, statOf } from '../tree/disk.ts'
import { fromRoot, fromWorkspace, leadsOut, slashed } from '../tree/paths.ts'
import type { Dependencies, Tree } from '../tree/types.ts'
import type { Visit } from './types.ts'

export type Kind = 'overlay' | 'no-overlay' | 'portable'

/** How something outside the snapshot gets into the room. The first three are copied. */
export type Borrowed = 'installed' | 'generated' | 'exposed' | 'mounted' | 'linked'

/** What one visit takes from where. Paths are from the project's root. */
export interface Plan {
  kind: Kind
  root: string
  workspace: string
  snapshot: string
  borrowed: Map<string, Borrowed>
  installed: string[]
  withheld: string[]
  quarantined: string[]
  /** Never copied along with the folder that holds them. */
  barred: Set<string>
  exposes: (path: string) => boolean
}

const covers = (folder: string, path: string) => !folder || path === folder || path.startsWith(`${folder}/`)

/** How `expose` names a path: from the workspace, or for the rest of a monorepo from its root. */
export function nameToExpose({ workspace }: Plan, path: string): string {
  const name = fromWorkspace(workspace, path)
  return leadsOut(name) ? path : name
}

export async function planVisit(
  tree: Tree,
  visit: Visit & { dependencies: Dependencies },
  kind: Kind,
): Promise<Plan> {
  const { dependencies } = visit
  const scope = await tree.scope(visit.scope)
  const here = realPath(tree.place.workspace) ?? tree.place.workspace
  const root = resolve(here, scope.root)
  const workspace = slashed(relative(root, here))
  const rooted = (paths: string[]) => paths.map((path) => fromRoot(workspace, path))
  const exists = (path: string) => statOf(join(root, path)) !== undefined

  const asked = (visit.expose ?? []).map((path) => {
    const near = fromRoot(workspace, path)
    return exists(near) ? near : fromRoot('', path)
  })
  const exposes = (path: string) => asked.some((folder) => covers(folder, path))
  const [quarantined, large] = [rooted(scope.quarantined), rooted(dependencies.withheld)]
  const histories = new Set(['.git', posix.join(workspace, '.git')])
  const kept = [...quarantined, ...histories, ...large].filter(exists)
  const isLarge = (path: string) => large.some((folder) => covers(folder, path))
  // Only what was kept out can be exposed: anything else would put live source in place of the snapshot's.
  const exposed = [...new Set([...kept.filter(exposes), ...asked.filter(isLarge).filter(exists)])]

  const installed = rooted(dependencies.installed)
  const borrowed = new Map<string, Borrowed>()
  for (const path of rooted(dependencies.generated)) borrowed.set(path, 'generated')
  for (const path of installed) borrowed.set(path, kind === 'overlay' ? 'mounted' : 'installed')
  for (const path of exposed)
    borrowed.set(path, kind !== 'portable' ? 'mounted' : isLarge(path) ? 'linked' : 'exposed')

  const own = [tree.place.home, tree.place.store].filter((folder) => isWithin(root, folder))
  return {
    kind,
    root,
    workspace,
    snapshot: visit.snapshot,
    borrowed,
    installed,
    withheld: kept.filter((path) => !exposes(path)),
    quarantined,
    barred: new Set([...quarantined, ...own.map((folder) => slashed(relative(root, folder)))]),
    exposes,
  }
}
