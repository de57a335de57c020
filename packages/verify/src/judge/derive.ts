import { posix } from 'node:path'
import type { Digest } from 'longloop/schema'
import type { Project } from '../project.ts'
import type { TreeFile } from '../tree/index.ts'
import { addHelpers, compiledHelpers } from './helpers.ts'
import { isCode, isConfigPath, isTestPath, soundsLikeTest } from './kinds.ts'
import { partOf } from './parts.ts'
import type { Reach } from './reach.ts'

/** Whatever decides the checks' outcome, as it was in one snapshot. */
export interface Judge {
  snapshot: Digest
  /** Pinned whole. */
  files: TreeFile[]
  /** Files pinned by key or by region, which held such a part. */
  parted: string[]
  /** Paths that a command would use if they existed. */
  absent: string[]
  /** Folders that Python would look in first, since it starts a script or loads a config there. */
  pythonFolders: string[]
  scripts: string[]
  programs: string[]
}

/** A runner also reports tests that live in source: doctests, and Vitest's in-source tests. */
async function isWholeTest(path: string, project: Project): Promise<boolean> {
  const text = isCode(path) ? await project.read(path) : undefined
  if (text === undefined) return false
  return path.endsWith('.py') ? /^\s*(async\s+)?def test/m.test(text) : !text.includes('import.meta.vitest')
}

/** `reported` are the files that the runners found tests in, wherever those lie. */
export async function deriveJudge(project: Project, reaches: Reach[], reported: string[]): Promise<Judge> {
  const union = (pick: (reach: Reach) => Set<string>) => new Set(reaches.flatMap((reach) => [...pick(reach)]))
  const reached = union((reach) => reach.files)
  const scripts = [...union((reach) => reach.scripts)]
  const paths = new Set<string>()
  const parts = new Map<string, string>()
  for (const path of project.files.keys()) {
    const isTest = isTestPath(path) && !(await soundsLikeTest(path, project.read))
    if (isTest || reached.has(path) || isConfigPath(path)) paths.add(path)
    const part = isTest ? undefined : partOf(path, scripts)?.of((await project.read(path)) ?? '')
    if (part !== undefined) parts.set(path, part)
  }
  for (const path of reported) if (!paths.has(path) && (await isWholeTest(path, project))) paths.add(path)
  await addHelpers(project, paths, { reached, parts })
  for (const path of parts.keys()) paths.delete(path)
  for (const path of await compiledHelpers(project, parts)) paths.add(path)
  const isInPackage = (path: string) => project.files.has(posix.join(path, '../__init__.py'))
  const startsPython = (path: string) =>
    path.endsWith('.py') && !isTestPath(path) && (reached.has(path) || !isInPackage(path))
  return {
    snapshot: project.snapshot,
    files: [...paths].flatMap((path) => project.files.get(path) ?? []),
    parted: [...parts].flatMap(([path, part]) => (part === '' || paths.has(path) ? [] : path)),
    absent: [...reached].filter((path) => !project.files.has(path)),
    pythonFolders: [...paths].filter(startsPython).map((path) => posix.dirname(path)),
    scripts,
    programs: [...union((reach) => reach.programs)],
  }
}

/** The judge's files, without the tests of other packages in a monorepo. */
export const judgePaths = ({ files, parted }: Judge): string[] =>
  [...files.map(({ path }) => path), ...parted].filter((path) => !path.startsWith('../') || !isTestPath(path))

export const emptyJudge = (snapshot: Digest): Judge => ({
  snapshot,
  files: [],
  parted: [],
  absent: [],
  pythonFolders: [],
  scripts: [],
  programs: [],
})
