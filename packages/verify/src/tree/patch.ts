import { isUtf8 } from 'node:buffer'
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff'
import { clip } from 'longloop/util'
import type { Objects } from './objects.ts'
import type { Difference } from './snapshots.ts'

/** A file rewritten beyond this many lines takes seconds to align, and nobody reads the result. */
const MAX_EDITS = 3000

function patchOf(objects: Objects, { path, kind, before, after }: Difference): string {
  if (before && before.hash === after?.hash) return `${path}: ${before.mode} became ${after.mode}\n`
  const [old, current] = [before, after].map((file) => (file ? objects.find(file.hash) : Buffer.alloc(0)))
  if (!old || !current) return `${path}: ${kind}, too large to have been kept\n`
  if ([old, current].some((content) => content.includes(0) || !isUtf8(content)))
    return `${path}: ${kind}, binary\n`
  const [from, to] = [before ? `a/${path}` : '/dev/null', after ? `b/${path}` : '/dev/null']
  const options = { context: 3, maxEditLength: MAX_EDITS, headerOptions: FILE_HEADERS_ONLY }
  return (
    createTwoFilesPatch(from, to, old.toString(), current.toString(), undefined, undefined, options) ??
    `${path}: ${kind}, in too many lines to show\n`
  )
}

/** A unified diff of at most about `maxLength` characters. */
export function patchFor(objects: Objects, changed: Difference[], maxLength: number): string {
  let patch = ''
  for (const difference of changed) {
    patch += patchOf(objects, difference)
    if (patch.length > maxLength) return `${clip(patch, maxLength)}\nThe diff is cut here.\n`
  }
  return patch
}
