import { posix } from 'node:path'
import type { Change } from 'longloop'
import type { Digest } from 'longloop/schema'
import { isUnder, type Layout, matcherOf } from '../paths.ts'
import { readText } from '../project.ts'
import type { Edit, Tree } from '../tree/index.ts'
import { isBuildFile, pinBuildFile } from './build-files.ts'
import type { Judge } from './derive.ts'
import { isCode, isConfigPath, isTestPath, type Role, shadowedModule, soundsLikeTest } from './kinds.ts'
import { partOf } from './parts.ts'

/** One way in which the worker's tree differs from the pinned judge. */
export interface JudgeEdit extends Change {
  role: Role
  /** It adds to the judge and replaces nothing. */
  isAddition: boolean
  isThawed: boolean
  /** It belongs to a package that the worker added, and judges only that. */
  isOwn: boolean
  /** What puts the judge back. */
  undo: Edit
  /** For a file pinned in part, that part before and after. */
  part?: [string, string]
}

const fold = (path: string) => path.toLowerCase()
const stemOf = (path: string) => path.replace(/(\/(index|__init__))?\.\w+$/, '')

/** Whether a new file would be loaded in place of the runner, or of a file of the judge. */
export function shadowTest(judge: Judge, layout: Layout): (path: string) => boolean {
  const code = judge.files.map(({ path }) => path).filter(isCode)
  const stems = new Set(code.map(stemOf))
  const pythonPath = new Set(['.', 'src', layout.fromRoot(''), ...judge.pythonFolders])
  // Where letter case is ignored, another spelling of a name is the same file.
  const taken = new Set([...judge.files.map(({ path }) => path), ...judge.parted, ...judge.absent].map(fold))
  return (path) => {
    const module = shadowedModule(path)
    if (module !== undefined && pythonPath.has(posix.dirname(module))) return true
    return taken.has(fold(path)) || (isCode(path) && stems.has(stemOf(path)))
  }
}

/** A thawed test takes its snapshots with it. */
export function thawTest(thaw: string[]): (path: string) => boolean {
  const matches = matcherOf(thaw)
  return (path) => matches(path) || matches(path.replace('__snapshots__/', '').replace(/\.snap(shot)?$/, ''))
}

/** A new package of a monorepo brings its own scripts, config and tests, which judge nothing that was there. */
function newPackages(changes: Change[], judge: Judge): string[] {
  const isOld = (folder: string) =>
    changes.some(({ path, kind }) => kind !== 'added' && isUnder(path, folder)) ||
    judge.files.some(({ path }) => isUnder(path, folder))
  return changes
    .filter(({ path, kind }) => kind === 'added' && /[^.]\/package\.json$/.test(path) && !isTestPath(path))
    .map(({ path }) => posix.dirname(path))
    .filter((folder) => !isOld(folder) && !isConfigPath(`${folder}/config.toml`))
}

/** Source is kept under these names too. A folder that the Run made holds nothing that an old test reads. */
function isInNewFolder(path: string, old: Set<string>): boolean {
  const [, folder, name] = /^((?:.*?\/)??(?:specs?|fixtures))\/(.+)/.exec(path) ?? []
  return !!folder && !old.has(folder) && !isTestPath(`${posix.dirname(folder)}/${name}`)
}

export async function judgeEdits(
  tree: Tree,
  judge: Judge,
  delivered: { snapshot: Digest; layout: Layout; thaw: string[] },
): Promise<JudgeEdit[]> {
  const changes = await tree.changes(judge.snapshot, delivered.snapshot)
  const pinned = new Map(judge.files.map((file) => [file.path, file]))
  const folders = new Set(judge.files.flatMap(({ path }) => delivered.layout.upFrom(posix.dirname(path))))
  const isShadow = shadowTest(judge, delivered.layout)
  const isThawed = thawTest(delivered.thaw)
  const packages = newPackages(changes, judge)
  const textsOf = (path: string) =>
    Promise.all([judge, delivered].map(({ snapshot }) => readText(tree, snapshot, path)))

  async function editOf({
    path,
    kind,
  }: Change): Promise<Omit<JudgeEdit, keyof Change | 'isThawed' | 'isOwn'> | undefined> {
    const isTest = isTestPath(path) && !isConfigPath(path)
    const file = pinned.get(path)
    if (file && kind === 'modified' && isBuildFile(path)) {
      const [before = '', after = ''] = await textsOf(path)
      const undo = pinBuildFile(path, before, after)
      if (undo !== before) return undo === after ? undefined : { role: 'config', isAddition: false, undo }
    }
    if (file)
      return { role: isTest || /\.(go|rs)$/.test(path) ? 'test' : 'config', isAddition: false, undo: file }
    if (kind === 'added') {
      // A link in place of a folder would redirect every file in it.
      if (folders.has(path) || isShadow(path)) return { role: 'config', isAddition: false, undo: null }
      const read = () => readText(tree, delivered.snapshot, path)
      const isNewTest = isTest && !isInNewFolder(path, folders) && !(await soundsLikeTest(path, read))
      if (isNewTest || isConfigPath(path))
        return { role: isTest ? 'test' : 'config', isAddition: true, undo: null }
    }
    // Rust tests that went with their file are missed by the census. A manifest's settings are not.
    const part = kind === 'deleted' && path.endsWith('.rs') ? undefined : partOf(path, judge.scripts)
    if (!part) return undefined
    const [before = '', after] = await textsOf(path)
    const parts: [string, string] = [
      part.of(before),
      after === undefined && kind !== 'deleted' ? '(unreadable)' : part.of(after ?? ''),
    ]
    if (parts[0] === parts[1]) return undefined
    const undo = after === undefined ? before : part.pin(before, after)
    return { role: path.endsWith('.rs') ? 'test' : 'config', isAddition: parts[0] === '', undo, part: parts }
  }

  const edits: JudgeEdit[] = []
  for (const change of changes) {
    const edit = await editOf(change)
    if (!edit) continue
    // A manifest beside a shadow of the runner does not make that shadow the package's own.
    const isOwn =
      (edit.isAddition || edit.part !== undefined) && packages.some((folder) => isUnder(change.path, folder))
    edits.push({ ...change, ...edit, isOwn, isThawed: isOwn || isThawed(change.path) })
  }
  return edits
}

/**
 * The edits to undo for a check's pinned run. A check that the worker has to write keeps all that was added,
 * and a test that is the worker's to change may need new helpers and data.
 */
export function toUndo(
  edits: JudgeEdit[],
  check: { selfWritten: boolean; unwritten: string[]; judgedBy: Role[] },
): JudgeEdit[] {
  const isFree = ({ path, isThawed }: JudgeEdit) => isThawed || check.unwritten.includes(path)
  const keepsTests = edits.some((edit) => edit.role === 'test' && isFree(edit) && !edit.isOwn)
  const isKept = ({ isAddition, role }: JudgeEdit) =>
    isAddition && (check.selfWritten || (keepsTests && role === 'test'))
  return edits.filter((edit) => check.judgedBy.includes(edit.role) && !isFree(edit) && !isKept(edit))
}
