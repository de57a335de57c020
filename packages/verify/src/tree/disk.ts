import { createHash, hash, randomUUID } from 'node:crypto'
import * as fs from 'node:fs'
import { dirname, join } from 'node:path'
import { isWithin } from 'longloop/paths'
import { hasErrno } from 'longloop/util'
import type { FileMode } from './types.ts'

export const hashOf = (content: string | Uint8Array) => hash('sha256', content)

/** Undefined where the path has gone, has become something else or may not be read: the worker is never still. */
export function ifPresent<Result>(read: () => Result): Result | undefined {
  try {
    return read()
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'ENOTDIR', 'EISDIR', 'ELOOP', 'EINVAL', 'ENXIO', 'EACCES', 'EPERM'))
      return undefined
    throw error
  }
}

const QUIET = { throwIfNoEntry: false } as const

export const statOf = (path: string) => ifPresent(() => fs.lstatSync(path, QUIET))

export const realPath = (path: string) => ifPresent(() => fs.realpathSync.native(path))

/** A dependency folder or an exposed file that is kept outside `root`, behind a link, is taken as if it were here. */
export function statAsIfHere(root: string, path: string): fs.Stats | undefined {
  const stats = statOf(path)
  const real = stats?.isSymbolicLink() && realPath(path)
  return real && !isWithin(root, real) ? statOf(real) : stats
}

/** Undefined for FIFOs, sockets and devices, which are no part of a project. */
export function modeOf({ mode }: fs.Stats): FileMode | 'folder' | undefined {
  const type = mode & fs.constants.S_IFMT
  if (type === fs.constants.S_IFREG) return mode & 0o100 ? 'executable' : 'file'
  if (type === fs.constants.S_IFDIR) return 'folder'
  return type === fs.constants.S_IFLNK ? 'link' : undefined
}

/** From when on any write must show as a new ctime. Clocks tick coarsely, on some file systems in seconds. */
export const settlesAt = (ctime: number) => ctime + (ctime % 1000 === 0 ? 2000 : 16)

/** A file that turned into a FIFO or a link since it was listed must neither hang us nor lead elsewhere. */
function withFile<Result>(path: string, read: (fd: number) => Result): Result | undefined {
  return ifPresent(() => {
    const fd = fs.openSync(path, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW)
    try {
      return fs.fstatSync(fd).isFile() ? read(fd) : undefined
    } finally {
      fs.closeSync(fd)
    }
  })
}

export const readContent = (path: string, mode: FileMode): Buffer | undefined =>
  mode === 'link'
    ? ifPresent(() => fs.readlinkSync(path, 'buffer'))
    : withFile(path, (fd) => fs.readFileSync(fd))

const chunk = Buffer.allocUnsafe(256 * 1024)

export function hashFile(path: string, mode: FileMode): { hash: string; size: number } | undefined {
  if (mode === 'link') {
    const target = readContent(path, mode)
    return target && { hash: hashOf(target), size: target.length }
  }
  return withFile(path, (fd) => {
    const hasher = createHash('sha256')
    let size = 0
    for (let read = fs.readSync(fd, chunk); read > 0; read = fs.readSync(fd, chunk)) {
      hasher.update(chunk.subarray(0, read))
      size += read
    }
    return { hash: hasher.digest('hex'), size }
  })
}

/** Has `write` make a neighbour of `path`, then moves it into place, so that no reader sees half of it. */
export function replaceFile(path: string, write: (draft: string) => void): void {
  const draft = join(dirname(path), `.${randomUUID()}.tmp`)
  fs.mkdirSync(dirname(path), { recursive: true })
  try {
    write(draft)
    fs.renameSync(draft, path)
  } catch (error) {
    fs.rmSync(draft, { force: true })
    throw error
  }
}
