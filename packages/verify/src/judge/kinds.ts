import { posix } from 'node:path'

export type Role = 'test' | 'config'

const TEST_FOLDER =
  /(^|\/)(tests?|e2e|test[-_]?data|test[-_](utils|helpers|support)|fixtures|__(tests|snapshots|fixtures)__)\//
/** In these languages a "spec" is a specification, as in `pod_spec.go`. */
const SPEC_FOLDER = /(^|\/)specs?\/(?!.*\.(go|rs|py|java|kt|c|cc|cpp|h|hpp)$)/
/** Maven and Gradle keep tests elsewhere, whatever a package is called. */
const MAIN_SOURCES = /(^|\/)src\/main\/(java|kotlin)\/.*/
const TEST_FILE =
  /([._-](test|spec|test-d)\.[cm]?[jt]sx?|_test\.(py|go)|_(test|spec)\.(rb|sh|exs)|\.(snap|snapshot|golden|bats|fixtures?\.\w+))$|^(test([._-].*)?\.([cm]?[jt]s|sh)|test(s|_.*)?\.py|(tests|.*_tests?)\.rs)$/
const C_TEST_FILE = /^(tests?([_-].+)?|.+[._-](unit)?tests?)\.(c|cc|cpp|cxx|h|hpp)$/
const HOLDS_TESTS = /(?<![\w.])(test|it|describe|expect)\s*[.(]|assert|\bdef test/
/** What people write about tests, or keep a folder with, decides nothing. */
const INERT = /^(readme(\.\w+)?|\.git(keep|ignore|attributes))$/i

export const CMAKE_SETTINGS = /(^|\/)(CMakeCache\.txt|CTestCustom\.\w+)$/
const CONFIG_NAMES = [
  /^(\.npmrc|\.yarnrc(\.yml)?|\.pnpmfile\.[cm]js|node\.config\.json|bunfig\.toml|turbo\.json)$/,
  /^(vitest|jest|playwright|ava|karma)\.(.+\.)?(config|conf|workspace|projects|setup)(\.\w+)+$/,
  /^(vite|babel|eslint|prettier)\.config\.\w+$|^setupTests\.\w+$/,
  /^\.(mocha|babel|swc|eslint|prettier|oxlint|oxfmt|c8|nyc|tap)rc(\.\w+)?$/,
  /^(\.eslintignore|\.prettierignore|biome\.jsonc?|[jt]sconfig(\..+)?\.json)$/,
  /^(\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg|noxfile\.py|conftest\.py|(site|user)customize\.py)$/,
  /^((uv|poetry|pdm)\.toml|\.python-version)$/,
  /^(\.?mypy\.ini|\.?ruff\.toml|\.flake8|\.coveragerc|\.?pylintrc|pyrightconfig\.json)$/,
  /^(\.golangci\.\w+|rust-toolchain(\.toml)?|\.?(clippy|rustfmt)\.toml|nextest\.toml|go\.work|mvnw|junit-platform\.properties)$/,
  CMAKE_SETTINGS,
]
const CONFIG_NAME = new RegExp(CONFIG_NAMES.map(({ source }) => source).join('|'), 'i')
const CONFIG_PATH =
  /(^|\/)(__mocks__\/|\.mvn\/|\.cargo\/config(\.toml)?$|[^/]+\.(dist|egg)-info\/entry_points\.txt$|vendor\/github\.com\/(stretchr|onsi)\/|org[/.](junit|hamcrest|assertj|testng|opentest4j)[/.])/i

/** Python puts the working folder first on its path, so a file there can stand in for any of these. */
const RUNNER_MODULES = new Set(
  `pytest _pytest py pluggy iniconfig packaging pygments exceptiongroup tomli hypothesis coverage mock nose xdist
  mypy ruff flake8 pylint tox nox unittest doctest abc argparse ast asyncio atexit base64 bdb bisect bz2 calendar cmd
  code codeop collections configparser contextlib contextvars copy csv dataclasses datetime decimal difflib dis email
  enum fnmatch fractions functools getpass gettext glob hashlib heapq importlib inspect ipaddress json keyword linecache
  locale logging lzma math numbers opcode operator pathlib pdb pickle pkgutil platform pprint pyexpat queue quopri random
  re readline reprlib runpy select selectors shlex shutil signal socket string struct subprocess sysconfig tempfile
  textwrap threading token tokenize tomllib traceback types typing unicodedata urllib uuid warnings weakref xml
  zipfile`.split(/\s+/),
)

export const isInTestFolder = (path: string) => TEST_FOLDER.test(path.replace(MAIN_SOURCES, '$1'))

export const isTestPath = (path: string) => {
  const name = posix.basename(path)
  if (TEST_FILE.test(name) || C_TEST_FILE.test(name)) return true
  return (isInTestFolder(path) || SPEC_FOLDER.test(path)) && !INERT.test(name)
}

/** Whether a module only has a test's name, as `openapi-spec.ts` and `ab_test.py` may. */
export async function soundsLikeTest(path: string, read: (path: string) => Promise<string | undefined>) {
  if (!/[_-](test|spec)\.([cm]?[jt]sx?|py)$/.test(path) || isInTestFolder(path)) return false
  const text = (await read(path)) ?? ''
  return /^(export|module\.exports|def|class)\b/m.test(text) && !HOLDS_TESTS.test(text)
}

/** Where projects keep the program itself. */
export const isSourcePath = (path: string) =>
  /^((\.\.\/)*(packages|apps)\/[^/]+\/)?(src|lib|app|cmd)\/|^(main|app|cli|index|server)\.\w+$/.test(path)

/** A runner finds `.NPMRC` too, where letter case is ignored. */
export const isConfigPath = (path: string) => CONFIG_PATH.test(path) || CONFIG_NAME.test(posix.basename(path))

/** The Python module that a file would stand in for, as a path without its ending. */
export function shadowedModule(path: string): string | undefined {
  const module = /^(.*?)(\/__(init|main)__)?(\.[\w-]+)?\.(pyc?|so|pyd)$/.exec(path)?.[1]
  return module !== undefined && RUNNER_MODULES.has(posix.basename(module)) ? module : undefined
}

export const isCode = (path: string) => /\.([cm]?[jt]sx?|py)$/.test(path)
