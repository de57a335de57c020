import { createTwoFilesPatch } from 'diff'
import type { Digest } from 'longloop/schema'
import { clip, listOf } from 'longloop/util'
import type { Tree } from '../tree/index.ts'
import type { JudgeEdit } from './edits.ts'

const MAX_DIFF = 60_000
const VERBS = { added: 'added', modified: 'changed', deleted: 'deleted' }

/** "changed a.test.js; added conftest.py" */
export function describeEdits(edits: JudgeEdit[]): string {
  const groups = Map.groupBy(edits, ({ kind }) => VERBS[kind])
  return [...groups].map(([verb, group]) => `${verb} ${listOf(group.map(({ path }) => path))}`).join('; ')
}

/** What a person would accept. Of a file pinned in part it shows that part, and changes come before additions. */
export async function diffJudge(
  tree: Tree,
  [from, to]: [Digest, Digest],
  edits: JudgeEdit[],
): Promise<string> {
  const patches = edits.flatMap(({ path, part }) =>
    part ? (createTwoFilesPatch(`a/${path}`, `b/${path}`, ...part, '', '', { timeout: 1000 }) ?? path) : [],
  )
  const whole = Map.groupBy(
    edits.filter(({ part }) => !part),
    ({ role, isAddition }) => role === 'test' && isAddition,
  )
  for (const group of [whole.get(false), whole.get(true)]) {
    const paths = group?.map(({ path }) => path)
    if (paths) patches.push((await tree.diff(from, to, paths)).patch)
  }
  return clip(patches.join(''), MAX_DIFF)
}
