import { hash } from 'node:crypto'
import { lstatSync, mkdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import writeFileAtomic from 'write-file-atomic'
import { hasErrno, LIMITS, LongLoopError } from '../util/index.ts'
import { isWithin } from '../util/paths.ts'

export interface TextFile {
  /** With `\n` line ends, however it was saved. */
  text: string
  /** Changes whenever the file's bytes do. */
  revision: string
  crlf: boolean
}

export const revisionOf = (content: string | Uint8Array) => hash('sha256', content).slice(0, 16)

/** Where `path` is on disk. Refuses a link, at any depth, that leads out of the workspace or nowhere. */
export function locate(workspace: string, path: string): string {
  const root = realpathSync(workspace)
  let current = root
  for (const part of path.split('/')) {
    current = join(current, part)
    if (!lstatSync(current, { throwIfNoEntry: false })?.isSymbolicLink()) continue
    const exists = statSync(current, { throwIfNoEntry: false })
    if (!exists || !isWithin(root, realpathSync(current)))
      throw new LongLoopError('refused', `${path} is behind a link that does not lead into the workspace.`)
  }
  return current
}

function checkSize(path: string, bytes: number): void {
  if (bytes > LIMITS.noteBytes) throw new LongLoopError('bad-input', `${path} is over the limit of 1 MB.`)
}

export function readText(workspace: string, path: string): TextFile | undefined {
  const file = locate(workspace, path)
  const stats = statSync(file, { throwIfNoEntry: false })
  if (!stats) return undefined
  if (!stats.isFile()) throw new LongLoopError('bad-input', `${path} is not a file.`)
  checkSize(path, stats.size)
  const bytes = readFileSync(file)
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes)
    return { text: text.replace(/\r\n?/g, '\n'), revision: revisionOf(bytes), crlf: text.includes('\r\n') }
  } catch (cause) {
    throw new LongLoopError('bad-input', `${path} is not UTF-8 text. Save it as UTF-8.`, { cause })
  }
}

/** Replaces `previous`, keeping its line ends. Without one, the file must not exist. */
export function writeText(workspace: string, path: string, text: string, previous?: TextFile): void {
  const content = text.replace(/\r?\n/g, previous?.crlf ? '\r\n' : '\n')
  checkSize(path, Buffer.byteLength(content))
  const file = locate(workspace, path)
  if (previous) return writeFileAtomic.sync(file, content)
  mkdirSync(dirname(file), { recursive: true })
  try {
    writeFileSync(file, content, { flag: 'wx' })
  } catch (error) {
    throw hasErrno(error, 'EEXIST') ? new LongLoopError('conflict', `${path} already exists.`) : error
  }
}

export const changedMeanwhile = (subject: string) =>
  new LongLoopError('conflict', `${subject} has changed on disk since it was read. Nothing was written.`)
