import { posix } from 'node:path'
import type { Project } from '../project.ts'
import { isCode, isConfigPath, isSourcePath } from './kinds.ts'
import { testModules } from './rust.ts'

const IMPORTS_FRAMEWORK =
  /(from|require\(|import)\s*['"](vitest|node:test|chai|expect|should|@jest\/globals|@testing-library\/[\w/-]+)['"]|^\s*(import|from)\s+(pytest|unittest)\b(?!(\.| import )mock)/m
const ASSERTS = /['"](node:)?assert(\/strict)?['"]|\bexpect\(.*\)\s*\.(to|not)|^\s*def _?assert/m
/** Source has these too. */
const PLAIN_ASSERT = /^\s*(assert\s|raise AssertionError)/m
const HELPER_NAME = /test|assert|expect|matcher|check|verify|support|helper/i
const USES_GO_TESTING = /\btesting\.TB?\b/
const SETUP_KEY =
  /(?:setupFiles\w*|global(?:Setup|Teardown)|require|testEnvironment|reporters?)['"]?\s*[:=]\s*(\[[^\]]*\]|(?:-\s.*\s*)+|.*)/g
const RELATIVE_IMPORT = /(?:from|import|require)\s*\(?\s*['"]\.[^'"]+['"]/g
const PYTHON_IMPORT = /^\s*(?:from\s+([\w.]+)\s+)?import\s+(\([^)]*\)|.*)/gm
const PYTEST_PLUGINS = /\B-p[ "',]+([\w.]+)|^pytest_plugins[^=\n]*=\s*([[(][^\])]*|.*)/gm
const CONFIG_PART = /config|shared|base|common|preset|setup|alias|test|jest/i
const ENDINGS = ['', '.js', '.ts', '.mjs', '.cjs', '.mts', '.tsx', '.jsx', '/index.js', '/index.ts']

const wordsOf = (text = ''): string[] => text.match(/[\w.]+/g) ?? []

/** The files that Python's imports and pytest's plugin names may stand for. */
function pythonNames(text: string): string[] {
  const imported = [...text.matchAll(PYTHON_IMPORT)].flatMap(([, from, names]) => {
    const words = wordsOf(names)
    return from ? [from, ...words.map((word) => from.replace(/\w$/, '$&.') + word)] : words
  })
  const plugins = [...text.matchAll(PYTEST_PLUGINS)].flatMap(([, one, list]) => one ?? wordsOf(list))
  return [...imported, ...plugins].flatMap((module) => {
    const [, dots = '', name = ''] = /^(\.*)(.*)/.exec(module) ?? []
    const path = `${'../'.repeat(Math.max(0, dots.length - 1))}${name.replaceAll('.', '/')}.py`
    return dots ? path : [path, `src/${path}`]
  })
}

/** The project's files that `text` names: by import, or as any quoted path. */
function filesNamedIn(text: string, from: string, { files, fileNames, layout }: Project): string[] {
  const quoted = [...text.matchAll(/['"`](?:<rootDir>\/)?([\w@./-]*[./][\w./-]+)['"`]/g)].flatMap(
    ([, name = '']) => [...ENDINGS.map((ending) => name + ending), name.replace(/js(x?)$/, 'ts$1')],
  )
  const names = /\.(py|toml|ini|cfg)$/.test(from) ? [...quoted, ...pythonNames(text)] : quoted
  // Resolving is the dear part, and few of these end in the name of any file.
  return [...new Set(names)]
    .filter((name) => fileNames.has(posix.basename(name)))
    .flatMap((name) => [layout.resolve(posix.dirname(from), name), layout.resolve(name)])
    .filter((path) => files.has(path))
}

/** Tests import source and helpers alike. A helper is told by its use of the test framework. */
function isHelper(path: string, text: string): boolean {
  if (text.includes('import.meta.vitest')) return false
  const isAmongSource = /^(src|lib)\//.test(path)
  if (IMPORTS_FRAMEWORK.test(text)) return !isAmongSource || HELPER_NAME.test(path)
  const asserts = ASSERTS.test(text) || (!isAmongSource && PLAIN_ASSERT.test(text))
  return asserts && /test|assert|expect|matcher/i.test(posix.basename(path))
}

/** The files that a config names for setting up. YAML needs no quotes around them. */
function setUpBy(path: string, text: string, project: Project): string[] {
  const values = [...text.matchAll(SETUP_KEY)].map(([, value]) => value).join('\n')
  return filesNamedIn(/\.ya?ml$/.test(path) ? values.replaceAll(/[\w./-]+/g, '"$&"') : values, path, project)
}

/**
 * Adds the helpers, set-up files and further scripts that the judge's own files lead to.
 * `parts` holds, for each manifest, the part that belongs to the judge.
 */
export async function addHelpers(
  project: Project,
  paths: Set<string>,
  { reached, parts }: { reached: Set<string>; parts: Map<string, string> },
): Promise<void> {
  const considered = new Set<string>()
  const configs = new Set([...paths].filter((path) => /\.config\.[cm]?[jt]s$/.test(path)))
  async function follow(path: string, text: string, isConfig: boolean): Promise<void> {
    if (isConfig) for (const named of setUpBy(path, text, project)) paths.add(named)
    // A config imports more of itself, but also the project, where that is a plugin for the tool.
    const imports = configs.has(path) ? (text.match(RELATIVE_IMPORT) ?? []).join() : ''
    for (const named of filesNamedIn(imports, path, project))
      if (isCode(named) && CONFIG_PART.test(named) && !isSourcePath(named))
        for (const set of [configs, paths]) set.add(named)
    for (const named of filesNamedIn(text, path, project)) {
      const isTool = isConfig && !parts.has(path) && /^(\.\.\/)*(scripts?|tools|ci|config)\//.test(named)
      if (isTool || (!isCode(named) && /expected|golden|cases/i.test(named))) paths.add(named)
      if (paths.has(named) || considered.has(named) || !isCode(named)) continue
      considered.add(named)
      if (isHelper(named, (await project.read(named)) ?? '')) paths.add(named)
    }
  }
  for (const [path, part] of parts) if (!path.endsWith('.rs')) await follow(path, part, true)
  for (const path of paths) {
    const isConfig = isConfigPath(path) || reached.has(path) || configs.has(path)
    if (isCode(path) || isConfig) await follow(path, (await project.read(path)) ?? '', isConfig)
  }
}

/** Go and Rust keep test code among the source: a package of helpers, or a module behind `#[cfg(test)]`. */
export async function compiledHelpers(project: Project, parts: Map<string, string>): Promise<string[]> {
  const modules = new Set<string>()
  for (const [path, part] of parts)
    for (const name of path.endsWith('.rs') ? testModules(part) : [])
      modules.add(posix.join(path.replace(/((?<![^/])(lib|main|mod))?\.rs$/, ''), name))
  const isInModule = (stem: string): boolean =>
    modules.has(stem) || (stem.includes('/') && isInModule(posix.dirname(stem)))
  const helpers: string[] = []
  for (const path of project.files.keys()) {
    const mayHelpGo = /(?<!_test)\.go$/.test(path) && HELPER_NAME.test(path)
    if (mayHelpGo && USES_GO_TESTING.test((await project.read(path)) ?? '')) helpers.push(path)
    if (path.endsWith('.rs') && isInModule(path.slice(0, -'.rs'.length))) helpers.push(path)
  }
  return helpers
}
