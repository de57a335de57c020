import { existsSync } from 'node:fs'
import ignore, { type Ignore } from 'ignore'
import { childOf, foldersAbove } from './paths.ts'

/** A scope as it is stored, with paths from the project's root. */
export interface PinnedScope {
  workspace: string
  git: boolean
  /** Ignore rules by the folder that they came from, each rewritten to apply from the root. */
  ignore: [folder: string, rules: string[]][]
  /** Tracked files that a rule would otherwise leave out. */
  forced: string[]
  /** Python environments that were there at the start. */
  environments: string[]
  quarantined: string[]
  /** The DSH home and the store, where they lie inside the project. */
  own: string[]
}

/** `outside` is in no snapshot but may be needed by checks: dependencies and ignored files. */
export type Role = 'source' | 'outside' | 'nothing'

/** Tools rebuild these unasked. Taken from the live tree, they would stand in for the source being checked. */
const CACHE =
  /^(__pycache__|\.(pytest|mypy|ruff)_cache|\.(hypothesis|tox|nox|gradle|turbo|nyc_output|eslintcache|DS_Store)|.*\.(py[co]|tsbuildinfo))$/
const BUILDS_INTO_TARGET = ['Cargo.toml', 'pom.xml']
const INSTALLED_CACHE = /(^|\/)node_modules\/\.(cache|vite|vite-temp|vitest|tmp)$/

/** Only a folder named like this can become an environment later, so a stray `pyvenv.cfg` hides no source. */
export const mayBecomeEnvironment = (name: string) => /^\.?(v|virtual)?env([-_.\d]|$)|venv$/.test(name)

export const isEnvironment = (folder: string) =>
  existsSync(`${folder}/pyvenv.cfg`) || existsSync(`${folder}/conda-meta/history`)

export const isInstalledCache = (path: string) => path.endsWith('/__pycache__') || INSTALLED_CACHE.test(path)

/** The lines of an ignore file in `folder`, as they would be written at the root. */
export function rulesFrom(folder: string, text: string): string[] {
  const prefix = folder.replaceAll(/[\\*?[\]]/g, '\\$&')
  return text
    .replace(/^\uFEFF/, '')
    .split(/\r?\n/)
    .filter((line) => /^[^#]/.test(line) && /[^\s!]/.test(line))
    .map((line) => {
      if (!folder) return line
      const [sign, pattern] = line.startsWith('!') ? ['!', line.slice(1)] : ['', line]
      const anchored = pattern.trimEnd().slice(0, -1).includes('/')
      return `${sign}/${prefix}/${anchored ? pattern.replace(/^\//, '') : `**/${pattern}`}`
    })
}

export interface Candidate {
  name: string
  isFolder: boolean
}

/** Tells what each entry of a folder is to a scope. */
export class Rules {
  readonly #root: string
  readonly #ignore = new Map<string, Ignore>()
  readonly #forced: Set<string>
  readonly #environments: Set<string>
  readonly #barred: Set<string>

  constructor(root: string, scope: PinnedScope) {
    this.#root = root
    this.#forced = new Set(scope.forced.flatMap((path) => [path, ...foldersAbove(path)]))
    this.#environments = new Set(scope.environments)
    this.#barred = new Set([...scope.quarantined, ...scope.own])
    for (const [folder, rules] of scope.ignore) this.add(folder, rules)
  }

  add(folder: string, rules: string[]): void {
    this.#ignore.set(folder, ignore({ ignorecase: false }).add(rules))
  }

  /** Whether it is left out of everything, wherever it is. */
  isBarred(path: string, name: string): boolean {
    return name === '.git' || name === '.longloop' || this.#barred.has(path)
  }

  isCache(path: string, name: string): boolean {
    if (name !== 'target') return CACHE.test(name)
    return BUILDS_INTO_TARGET.some((manifest) => existsSync(`${this.#root}/${path}/../${manifest}`))
  }

  in(folder: string): (entry: Candidate) => Role {
    const folders = folder ? [folder, ...foldersAbove(folder), ''] : ['']
    const levels = folders.flatMap((each) => this.#ignore.get(each) ?? []).reverse()
    // A matcher remembers every path that it is asked about, so each folder gets its own.
    const matcher = levels.reduce(
      (all, level) => all.add(level),
      ignore({ ignorecase: false, allowRelativePaths: true }),
    )
    const inDependency = folders.some((each) => each.endsWith('/node_modules') || each === 'node_modules')
    return ({ name, isFolder }) => {
      const path = childOf(folder, name)
      if (this.isBarred(path, name)) return 'nothing'
      if (this.#forced.has(path)) return 'source'
      if (this.isCache(path, name) || (inDependency && isInstalledCache(path))) return 'nothing'
      if (name === 'node_modules' || this.#environments.has(path)) return 'outside'
      if (mayBecomeEnvironment(name) && isEnvironment(`${this.#root}/${path}`)) return 'outside'
      return levels.length > 0 && matcher.ignores(isFolder ? `${path}/` : path) ? 'outside' : 'source'
    }
  }
}
