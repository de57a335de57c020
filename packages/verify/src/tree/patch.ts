import { isUtf8 } from 'node:buffer'
import { formatPatch, type StructuredPatch, structuredPatch } from 'diff'
import type { Objects } from './objects.ts'
import type { Difference } from './snapshots.ts'

/** A file rewritten beyond this many lines takes seconds to align, and nobody reads the result. */
const MAX_EDITS = 3000
const GIT_MODES = { file: '100644', executable: '100755', link: '120000' }

function headerOf({ path, before, after }: Difference): StructuredPatch {
  const [oldMode, newMode] = [before, after].map((file) => file && GIT_MODES[file.mode])
  return {
    isGit: true,
    isCreate: !before,
    isDelete: !after,
    oldFileName: before ? `a/${path}` : '/dev/null',
    newFileName: after ? `b/${path}` : '/dev/null',
    oldHeader: undefined,
    newHeader: undefined,
    ...(oldMode !== newMode && { oldMode, newMode }),
    hunks: [],
  }
}

/** A change that is not shown is named in git's words, so that `git apply` refuses the patch and loses nothing. */
function patchOf(objects: Objects, difference: Difference, room: number): string {
  const { before, after } = difference
  const header = headerOf(difference)
  const binary = formatPatch({ ...header, isBinary: true })
  const tooLong = binary.replace(/^Binary files /m, 'Files ')
  const [old, current] = [before, after].map((file) => (file ? objects.find(file.hash) : Buffer.alloc(0)))
  if (!old || !current) return tooLong
  if (before?.hash === after?.hash) return formatPatch(header)
  if ([old, current].some((content) => content.includes(0) || !isUtf8(content))) return binary
  // A file that is new or gone has nothing to align.
  const maxEditLength = before && after ? MAX_EDITS : room / 2
  const options = { context: 3, maxEditLength }
  const { hunks } = structuredPatch('', '', String(old), String(current), '', '', options) ?? {}
  const patch = hunks && formatPatch({ ...header, hunks })
  return patch && patch.length <= room ? patch : tooLong
}

/** A diff in git's format, of at most about `maxLength` characters. */
export function patchFor(objects: Objects, changed: Difference[], maxLength: number): string {
  let patch = ''
  for (const [index, difference] of changed.entries()) {
    if (patch.length > maxLength)
      return `${patch}The diff is cut here. Not shown: ${changed.length - index} more.\n`
    patch += patchOf(objects, difference, maxLength - patch.length)
  }
  return patch
}
