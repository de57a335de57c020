import { open, writeFile } from 'node:fs/promises'
import { childOf } from '../tree/paths.ts'

/** What was left at a path. No process can set a ctime, so an equal one shows that nothing has touched it. */
export interface Kept {
  version: string
  ctime: number
  inode: number
  entries: Map<string, Kept> | undefined
}

export const unknown = (): Kept => ({ version: '', ctime: 0, inode: 0, entries: undefined })

/** A folder to a line, parents first. Each is checked against the disk, so an old or cut record is only slower. */
type Line = [path: string, ctime: number, inode: number, rows: Row[]]
type Row = [name: string, version: string, ctime: number, inode: number]

function* linesOf({ ctime, inode, entries }: Kept, path: string): Generator<string> {
  if (!entries) return
  const rows = [...entries].map(([name, kept]): Row => [
    name,
    kept.entries ? '' : kept.version,
    kept.ctime,
    kept.inode,
  ])
  yield `${JSON.stringify([path, ctime, inode, rows] satisfies Line)}\n`
  for (const [name, kept] of entries) yield* linesOf(kept, childOf(path, name))
}

/** `key` names whatever else the copy's content depends on. */
export const saveKept = (file: string, key: string, top: Kept) =>
  writeFile(
    file,
    (function* () {
      yield `${JSON.stringify(key)}\n`
      yield* linesOf(top, '')
    })(),
  )

/** As much as can be read of what was saved under this `key`. */
export async function loadKept(file: string, key: string): Promise<Kept> {
  const top = unknown()
  const awaited = new Map<string, Kept>()
  const handle = await open(file).catch(() => undefined)
  try {
    for await (const text of handle?.readLines() ?? []) {
      const line = JSON.parse(text) as Line | string
      if (line === key) awaited.set('', top)
      if (typeof line === 'string') continue
      const [path, ctime, inode, rows] = line
      const folder = awaited.get(path)
      if (!folder) break
      const entries = new Map(rows.map(([name, ...rest]) => [name, keptFrom(...rest)]))
      Object.assign(folder, { ctime, inode, entries })
      for (const [name, kept] of entries) if (!kept.version) awaited.set(childOf(path, name), kept)
    }
  } catch {
    // A line that a crash cut short.
  }
  await handle?.close()
  return top
}

const keptFrom = (version: string, ctime: number, inode: number): Kept => ({
  version,
  ctime,
  inode,
  entries: undefined,
})
