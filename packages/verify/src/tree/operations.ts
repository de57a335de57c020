import type { TreeLimits } from './config.ts'
import { hashOf } from './disk.ts'
import { encodeHead, Objects } from './objects.ts'
import { fromWorkspace, leadsOut } from './paths.ts'
import { Project, rootFrom } from './project.ts'
import { prune } from './prune.ts'
import { applyChanges } from './restore.ts'
import { compose, type Difference, differences, filesOf, ingest, readFrom } from './snapshots.ts'
import type { Place, Tree } from './types.ts'

export type Operations = Omit<Tree, 'place' | 'close'>

const brief = (changed: Difference[]) => changed.map(({ path, kind }) => ({ path, kind }))

/** The Tree's work, which blocks whichever thread it runs on. What a digest does not need is loaded on demand. */
export function operationsOn(place: Place, limits: TreeLimits): Operations {
  const objects = new Objects(place.store)
  const project = new Project(place, objects, limits)
  return {
    async pin() {
      const { pinScope } = await import('./pin.ts')
      return objects.put(JSON.stringify(pinScope(place, limits.ignoredFolderFiles)))
    },
    async scope(digest) {
      const { workspace, git, quarantined } = project.pinned(digest).scope
      return {
        root: rootFrom(workspace),
        git,
        quarantined: quarantined.map((path) => fromWorkspace(workspace, path)),
      }
    },
    digest: async (scope) => hashOf(encodeHead(project.head(scope))),
    snapshot: async (scope) => project.snapshot(scope),
    dependencies: async (scope) => project.dependencies(scope),
    async tracked() {
      const { gitFor, trackedFiles } = await import('./git.ts')
      return trackedFiles(gitFor(place.workspace), place.workspace)
    },

    files: async (snapshot) => filesOf(objects, snapshot),
    read: async (snapshot, path) => readFrom(objects, snapshot, path),
    compose: async (base, edits) => compose(objects, base, [...edits]),
    ingest: async (source) => ingest(objects, source),
    put: async (content) => objects.put(content),
    get: async (object) => objects.get(object),

    changes: async (from, to) => brief(differences(objects, from, to)),
    async diff(from, to, paths) {
      const { patchFor } = await import('./patch.ts')
      const wanted = paths && new Set(paths)
      const changed = differences(objects, from, to).filter(({ path }) => wanted?.has(path) ?? true)
      return { changes: brief(changed), patch: patchFor(objects, changed, limits.patchChars) }
    },
    async restore(scope, snapshot) {
      const replaced = project.snapshot(scope)
      const changed = differences(objects, replaced, snapshot).filter(({ path }) => !leadsOut(path))
      const isKept = ({ before, after }: Difference) =>
        Math.max(before?.size ?? 0, after?.size ?? 0) <= limits.keptFileBytes
      applyChanges(objects, place.workspace, changed.filter(isKept))
      return { replaced, notKept: changed.filter((change) => !isKept(change)).map(({ path }) => path) }
    },
    prune: async (keep) => prune(objects, keep),
  }
}
