import {
  appendFileSync,
  closeSync,
  fdatasyncSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  statSync,
} from 'node:fs'
import { dirname } from 'node:path'
import { apply, fold, isDriven, ORPHANED, roundInFlight, type Run, TRANSITIONS } from '../run/index.ts'
import { authorOf, type Entry, type EventOf, RunEvent } from '../schema/index.ts'
import { LongLoopError } from '../util/errors.ts'
import { encode, type Head, JOURNAL_VERSION, readChain, START } from './chain.ts'
import { faultPoint } from './fault.ts'
import { type Lock, tryLock } from './lock.ts'
import type { RunKey, Store } from './store.ts'

/** Written at once, so they outlive the process; the next synced entry carries them to the disk. */
const UNSYNCED = new Set<RunEvent['type']>([
  'model-called',
  'tool-called',
  'tick',
  'decided',
  'jobs-seen',
  'round-reserved',
  'tree-changed',
])

/** The one writer of a Run's journal. It holds the Run's lock until it is closed. */
export class Journal {
  readonly path: string
  readonly run: Run
  /** Called after each append. */
  onEntry?: (entry: Entry) => void
  readonly #lock: Lock
  readonly #file: number
  #head: Head
  #closed = false

  static create(store: Store, created: Omit<EventOf<'created'>, 'type' | 'version'>): Journal {
    const path = store.journalPath(created)
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
    const event = RunEvent.parse({ type: 'created', version: JOURNAL_VERSION, ...created })
    const { line } = encode({ seq: 1, at: Date.now(), by: 'longloop', event }, '')
    appendFileSync(path, line, { flag: 'ax', flush: true })
    const journal = Journal.open(store, created)
    if (!journal) throw new LongLoopError('conflict', `Another process took ${created.id}.`)
    return journal
  }

  /** Returns nothing while another writer holds the Run. Records the crash of an earlier one. */
  static open(store: Store, key: RunKey): Journal | undefined {
    const lock = tryLock(store.lockPath(key))
    if (!lock) return undefined
    let journal: Journal | undefined
    try {
      journal = new Journal(store.journalPath(key), lock)
      journal.#recover()
      return journal
    } catch (error) {
      if (journal) journal.close()
      else lock.release()
      throw error
    }
  }

  private constructor(path: string, lock: Lock) {
    const bytes = readFileSync(path)
    const { entries, head } = readChain(bytes, START, path)
    this.path = path
    this.run = fold(entries)
    this.#lock = lock
    this.#head = head
    this.#file = openSync(path, 'a')
    if (bytes[head.bytes - 1] === 0x0a) return
    // The last entry is whole but for its newline.
    appendFileSync(this.#file, '\n')
    this.#head = { ...head, bytes: head.bytes + 1 }
  }

  append(event: RunEvent, at = Date.now()): void {
    if (this.#closed) throw new LongLoopError('refused', `${this.run.id} has stopped.`)
    if (event.type === 'moved' && !TRANSITIONS[this.run.state].includes(event.to))
      throw new LongLoopError(
        'refused',
        `${this.run.id} is ${this.run.state}, so it cannot become ${event.to}.`,
      )
    this.#setAsideStrayBytes()
    this.#write(event, at)
  }

  close(): void {
    if (this.#closed) return
    this.#closed = true
    closeSync(this.#file)
    this.#lock.release()
  }

  #write(event: RunEvent, at: number): void {
    const { seq, hash: previous, bytes } = this.#head
    const { line, hash } = encode(
      { seq: seq + 1, at, by: authorOf(event.type), event: RunEvent.parse(event) },
      previous,
    )
    try {
      appendFileSync(this.#file, line)
      if (!UNSYNCED.has(event.type)) fdatasyncSync(this.#file)
    } catch (error) {
      ftruncateSync(this.#file, bytes)
      throw error
    }
    this.#head = { seq: seq + 1, hash, bytes: bytes + Buffer.byteLength(line) }
    faultPoint(event.type)
    // Folding the stored text keeps this Run equal to what any reader folds.
    const entry = JSON.parse(line) as Entry
    apply(this.run, entry)
    this.onEntry?.(entry)
  }

  #recover(): void {
    const stray = this.#cutStrayBytes()
    if (roundInFlight(this.run)) this.#write({ type: 'round-ended', outcome: 'unknown' }, Date.now())
    if (isDriven(this.run.state)) this.append({ type: 'moved', to: 'suspended', ...ORPHANED })
    if (stray)
      this.append({
        type: 'noticed',
        text: `Repaired the journal's torn last line. Its bytes are kept in ${stray}.`,
      })
  }

  #setAsideStrayBytes(): void {
    const stray = this.#cutStrayBytes()
    if (stray)
      this.#write(
        { type: 'noticed', text: `Something else wrote to the journal. Its bytes were moved to ${stray}.` },
        Date.now(),
      )
  }

  /** Moves whatever follows the last entry into a file beside the journal, and returns that file's path. */
  #cutStrayBytes(): string | undefined {
    const { seq, bytes } = this.#head
    const { size, ino } = statSync(this.path)
    if (size < bytes || ino !== fstatSync(this.#file).ino)
      throw new LongLoopError('damaged', `${this.path} was cut or replaced while its Run was open.`)
    if (size === bytes) return undefined
    const stray = `${this.path}.after-${seq}`
    appendFileSync(stray, readFileSync(this.path).subarray(bytes), { flush: true })
    ftruncateSync(this.#file, bytes)
    return stray
  }
}
