import { TREE_DEFAULTS, type TreeLimits } from './config.ts'
import type { Operations } from './operations.ts'
import { Thread } from './thread.ts'
import type { Place, Tree } from './types.ts'

/** A Buffer arrives from another thread as plain bytes. */
const revive = (value: unknown) =>
  value instanceof Uint8Array ? Buffer.from(value.buffer, value.byteOffset, value.length) : value

/** `inThread` spares a short-lived command the start of a worker; a host must not be blocked so. */
export function openTree(place: Place, options: { inThread?: boolean; config?: TreeLimits } = {}): Tree {
  const limits = options.config ?? TREE_DEFAULTS
  const thread = new Thread({ place, limits })
  let local: Promise<Operations> | undefined

  async function call(name: keyof Operations, args: unknown[]): Promise<unknown> {
    if (!options.inThread) return revive(await thread.call(name, args))
    local ??= import('./operations.ts').then(({ operationsOn }) => operationsOn(place, limits))
    return Reflect.apply((await local)[name], undefined, args)
  }
  const via = <Name extends keyof Operations>(name: Name) =>
    ((...args: unknown[]) => call(name, args)) as Operations[Name]

  return {
    place,
    pin: via('pin'),
    scope: via('scope'),
    digest: via('digest'),
    snapshot: via('snapshot'),
    dependencies: via('dependencies'),
    tracked: via('tracked'),
    files: via('files'),
    read: via('read'),
    compose: (base, edits) => via('compose')(base, [...edits]),
    ingest: via('ingest'),
    put: via('put'),
    get: via('get'),
    changes: via('changes'),
    diff: via('diff'),
    restore: via('restore'),
    prune: via('prune'),
    close: () => thread.close(),
  }
}
