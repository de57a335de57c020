import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { type Failure, hasErrno } from '../util/errors.ts'
import type { RunKey, Store } from './store.ts'

/** How long an intent waits to be taken. An older one has lost its sender, and is never acted on. */
export const INTENT_LIFETIME_MS = 30_000

export type Reply = { notes: string[] } | { failure: Failure }

/** Renaming is atomic, so an intent is taken by the driver or withdrawn by its sender, never both. */
function tryRename(from: string, to: string): boolean {
  try {
    renameSync(from, to)
    return true
  } catch (error) {
    if (hasErrno(error, 'ENOENT')) return false
    throw error
  }
}

const readJson = (path: string): unknown => JSON.parse(readFileSync(path, 'utf8'))

/** Where other processes leave intents for the one that holds a Run. */
export class Mailbox {
  readonly #folder: string

  constructor(store: Store, key: RunKey) {
    this.#folder = join(store.runFolder(key), 'intents')
  }

  post(intent: unknown) {
    mkdirSync(this.#folder, { recursive: true })
    const stem = join(this.#folder, `${Date.now()}-${randomUUID()}`)
    writeFileAtomic.sync(`${stem}.intent`, JSON.stringify(intent))
    return {
      reply: () => (existsSync(`${stem}.reply`) ? (readJson(`${stem}.reply`) as Reply) : undefined),
      /** False once the driver has taken it. */
      withdraw: () => tryRename(`${stem}.intent`, `${stem}.withdrawn`),
      discard() {
        for (const state of ['intent', 'taken', 'withdrawn', 'reply'])
          rmSync(`${stem}.${state}`, { force: true })
      },
    }
  }

  /** Takes every waiting intent, oldest first. */
  take(): { read(): unknown; answer(reply: Reply): void }[] {
    if (!existsSync(this.#folder)) return []
    return readdirSync(this.#folder)
      .filter((name) => name.endsWith('.intent') && Date.now() - parseInt(name) < INTENT_LIFETIME_MS)
      .sort()
      .map((name) => join(this.#folder, name.slice(0, -'.intent'.length)))
      .filter((stem) => tryRename(`${stem}.intent`, `${stem}.taken`))
      .map((stem) => ({
        read: () => readJson(`${stem}.taken`),
        answer: (reply) => writeFileAtomic.sync(`${stem}.reply`, JSON.stringify(reply)),
      }))
  }
}
