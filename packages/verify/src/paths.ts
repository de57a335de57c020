import { posix } from 'node:path'
import picomatch from 'picomatch'
import { slashed } from './tree/paths.ts'

export const isUnder = (path: string, folder: string) => path === folder || path.startsWith(`${folder}/`)

export const cleanPath = (path: string) => posix.normalize(slashed(path)).replace(/\/$/, '')

/**
 * Matches the paths that a contract lists: each a file, a folder or a glob.
 * A name is also taken literally, since `app/[id].tsx` is a file as well as a glob.
 */
export function matcherOf(patterns: readonly string[]): (path: string) => boolean {
  const clean = patterns.map(cleanPath)
  const isGlobbed = picomatch(
    clean.flatMap((pattern) => (pattern === '.' ? '**' : [pattern, `${pattern}/**`])),
    { dot: true, nonegate: true },
  )
  return (path) => clean.some((pattern) => isUnder(path, pattern)) || isGlobbed(path)
}

/** Where the workspace lies in its project. Paths are relative to the workspace, which is `.`. */
export class Layout {
  /** The workspace, from the project's root. Empty where they are the same. */
  readonly base: string

  constructor(base: string) {
    this.base = base
  }

  resolve(...parts: string[]): string {
    const path = posix.resolve(`/${this.base}`, ...parts)
    return (this.base ? posix.relative(`/${this.base}`, path) : path.slice(1)) || '.'
  }

  fromRoot(path: string): string {
    return this.resolve('/', path)
  }

  toRoot(path: string): string {
    return posix.resolve(`/${this.base}`, path).slice(1)
  }

  /** `folder`, then each folder above it in the project. */
  upFrom(folder: string): string[] {
    return [folder, ...(this.toRoot(folder) === '' ? [] : this.upFrom(this.resolve(folder, '..')))]
  }
}
