import { hash } from 'node:crypto'
import { mkdir, readdir, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { hasErrno } from 'longloop/util'
import writeFileAtomic from 'write-file-atomic'

const rootOf = (store: string) => join(store, 'results')

/** What a Run's gate has worked out before, kept in the store so that any process can reuse it. */
export class Results {
  readonly #folder: string
  /** Within one pass of the gate, even a result that is not kept is worked out only once. */
  readonly #current = new Map<string, unknown>()

  constructor(store: string, nonce: string) {
    this.#folder = join(rootOf(store), nonce)
  }

  async reuse<Value>(
    key: unknown[],
    work: () => Promise<Value>,
    isLasting: (value: Value) => boolean,
  ): Promise<Value> {
    const path = join(this.#folder, `${hash('sha256', JSON.stringify(key))}.json`)
    if (this.#current.has(path)) return this.#current.get(path) as Value
    const kept = (await this.#read(path)) as Value | undefined
    const value = kept !== undefined && isLasting(kept) ? kept : await work()
    this.#current.set(path, value)
    if (value !== kept && isLasting(value)) {
      await mkdir(this.#folder, { recursive: true })
      await writeFileAtomic(path, JSON.stringify(value))
    }
    return value
  }

  forget(): Promise<void> {
    return rm(this.#folder, { recursive: true, force: true })
  }

  async #read(path: string): Promise<unknown> {
    try {
      return JSON.parse(await readFile(path, 'utf8'))
    } catch (error) {
      if (hasErrno(error, 'ENOENT') || error instanceof SyntaxError) return undefined
      throw error
    }
  }
}

export async function pruneResults(store: string, keep: string[]): Promise<void> {
  await mkdir(rootOf(store), { recursive: true })
  for (const nonce of await readdir(rootOf(store)))
    if (!keep.includes(nonce)) await rm(join(rootOf(store), nonce), { recursive: true, force: true })
}
