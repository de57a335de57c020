import { chmod, lstat, readdir, rm } from 'node:fs/promises'
import { setImmediate } from 'node:timers/promises'

const SLICE_MS = 8

/** Synchronous file calls are several times faster than their promises. This shares the event loop between them. */
export class Pace {
  readonly #signal: AbortSignal | undefined
  #until = Date.now() + SLICE_MS

  constructor(signal?: AbortSignal) {
    this.#signal = signal
  }

  get due(): boolean {
    return Date.now() >= this.#until
  }

  async rest(): Promise<void> {
    await setImmediate()
    this.#signal?.throwIfAborted()
    this.#until = Date.now() + SLICE_MS
  }
}

/** Removes whatever a check left: read-only folders, and names that are not UTF-8. Follows no link. */
export async function discard(path: string | Buffer): Promise<void> {
  const stats = await lstat(path).catch(() => undefined)
  if (!stats) return
  if (stats.isDirectory()) {
    await chmod(path, 0o700)
    const prefix = Buffer.concat([Buffer.from(path), Buffer.from('/')])
    for (const name of await readdir(path, 'buffer')) await discard(Buffer.concat([prefix, name]))
  }
  await rm(path, { recursive: true, force: true })
}
