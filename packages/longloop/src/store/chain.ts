import { hash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import type { Entry } from '../schema/index.ts'
import { LongLoopError } from '../util/errors.ts'

export const JOURNAL_VERSION = 1

/** How far a journal has been read or written. */
export interface Head {
  seq: number
  hash: string
  bytes: number
}
export const START: Head = { seq: 0, hash: '', bytes: 0 }

const NEWLINE = 0x0a
const seal = (digest: string) => `,"hash":"${digest}"}`
const SEAL_LENGTH = seal('').length + 64

/** Each line ends with the SHA-256 of the previous line's hash and its own text up to there. */
export function encode(entry: Omit<Entry, 'hash'>, previous: string): { line: string; hash: string } {
  const body = JSON.stringify(entry).slice(0, -1)
  const digest = hash('sha256', previous + body)
  return { line: `${body}${seal(digest)}\n`, hash: digest }
}

function decode(line: string, previous: string): Entry | undefined {
  try {
    const entry = JSON.parse(line) as Entry
    return entry.hash === hash('sha256', previous + line.slice(0, -SEAL_LENGTH)) ? entry : undefined
  } catch {
    return undefined
  }
}

function checkVersion({ event }: Entry, path: string): void {
  if (event?.type !== 'created') throw new LongLoopError('damaged', `${path} does not begin with a Run.`)
  if (event.version > JOURNAL_VERSION)
    throw new LongLoopError(
      'refused',
      `${path} is in format ${event.version}, from a newer LongLoop. Upgrade to open it.`,
    )
}

/**
 * Verifies the bytes that follow `from`. A last line that a crash cut short or filled with NULs is
 * left unread, past the returned head; any other damage is an error that gives its line.
 */
export function readChain(bytes: Buffer, from: Head, path: string): { entries: Entry[]; head: Head } {
  const lines = bytes.toString().split('\n')
  const last = lines.length - (bytes.at(-1) === NEWLINE ? 2 : 1)
  const entries: Entry[] = []
  let previous = from.hash
  let size = bytes.length
  for (let index = 0; index <= last; index++) {
    // Trimming drops the CR and BOM that a copy picks up in git or an editor.
    const line = lines[index]?.trim()
    if (!line) continue
    const entry = decode(line, previous)
    if (entry) {
      if (previous === '') checkVersion(entry, path)
      entries.push(entry)
      previous = entry.hash
    } else if (index === last && (bytes.at(-1) !== NEWLINE || line.includes('\0'))) {
      size = bytes.subarray(0, -1).lastIndexOf(NEWLINE) + 1
    } else {
      const problem = `is damaged at line ${from.seq + index + 1}: it does not match the hash chain`
      throw new LongLoopError('damaged', `${path} ${problem}. Nothing was changed.`)
    }
  }
  return { entries, head: { seq: from.seq + entries.length, hash: previous, bytes: from.bytes + size } }
}

/** The verified entries of a journal, or of a ledger copied from one. */
export const readJournal = (path: string): Entry[] => readChain(readFileSync(path), START, path).entries
