import { open, writeFile } from 'node:fs/promises'
import { uptime } from 'node:os'
import { statOf } from '../tree/disk.ts'

/** A small Buffer is a slice of a shared pool, and to keep it would keep all that was read beside it. */
export const unpooled = (bytes: Buffer) => Buffer.from(new Uint8Array(bytes).buffer)

/**
 * What was left in one folder. It is packed outside the heap: with an object for each file, V8 grows the host's
 * young generation to its limit, and pauses to move them.
 */
export class Kept {
  /** The number of the last sync that wanted this folder. */
  sync = 0
  /** One for each entry, parted by NULs. */
  readonly #labels: Buffer
  /** A ctime and an inode for each entry, then for the folder itself. Zero where nothing is known. */
  readonly #stamps: Float64Array

  constructor(labels: string, stamps: Float64Array) {
    this.#labels = unpooled(Buffer.from(labels))
    this.#stamps = stamps
  }

  /** For a folder that should now hold `labels`. Each entry whose label is in `old` keeps its stamp. */
  static after(old: Kept | undefined, labels: string[]): Kept {
    const [before, now] = [old && old.#labels.toString(), labels.join('\0')]
    if (old && before === now) return old
    const places = new Map(before?.split('\0').map((label, place) => [label, place]))
    const stamps = new Float64Array(2 * labels.length + 2)
    for (const [place, label] of labels.entries()) {
      const was = places.get(label)
      if (old && was !== undefined) stamps.set(old.#stamps.subarray(2 * was, 2 * was + 2), 2 * place)
    }
    return new Kept(now, stamps)
  }

  ctime(place: number): number {
    return this.#stamps[2 * place] ?? 0
  }

  /** No process can set a ctime, so an equal one shows that nothing has touched `path`. */
  isUntouched(place: number, path: string): boolean {
    const stats = this.ctime(place) === 0 ? undefined : statOf(path)
    return stats?.ctimeMs === this.ctime(place) && stats.ino === this.#stamps[2 * place + 1]
  }

  stamp(place: number, path: string): void {
    const stats = statOf(path)
    this.#stamps.set([stats?.ctimeMs ?? 0, stats?.ino ?? 0], 2 * place)
  }

  toJSON(): Packed {
    return [this.#labels.toString(), [...this.#stamps]]
  }
}

type Packed = [labels: string, stamps: number[]]

/** By path from the top of the copy. Each is checked against the disk, so an old or cut record is only slower. */
export type Folders = Map<string, Kept>

interface Head {
  key: string
  bootedAt: number
}

const bootedAt = () => Date.now() - uptime() * 1000
const CLOCK_DRIFT_MS = 10_000

/** A power cut can lose a file's bytes and keep its ctime, so a record lasts only until the machine restarts. */
const holds = (head: Head, key: string) =>
  head.key === key && Math.abs(head.bootedAt - bootedAt()) < CLOCK_DRIFT_MS

function* linesOf(key: string, folders: Folders): Generator<string> {
  yield `${JSON.stringify({ key, bootedAt: bootedAt() } satisfies Head)}\n`
  for (const folder of folders) yield `${JSON.stringify(folder)}\n`
}

/** `key` names whatever else the copy's content depends on. */
export const saveKept = (file: string, key: string, folders: Folders) =>
  writeFile(file, linesOf(key, folders))

/** As much as can be read of what was saved under this `key`. */
export async function loadKept(file: string, key: string): Promise<Folders> {
  const folders: Folders = new Map()
  const handle = await open(file).catch(() => undefined)
  try {
    let head: Head | undefined
    for await (const line of handle?.readLines() ?? []) {
      if (head) {
        const [path, [labels, stamps]] = JSON.parse(line) as [string, Packed]
        folders.set(path, new Kept(labels, new Float64Array(stamps)))
      } else if (!holds((head = JSON.parse(line) as Head), key)) break
    }
  } catch {
    // A line that a crash cut short.
  }
  await handle?.close()
  return folders
}
