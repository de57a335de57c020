import { posix } from 'node:path'
import type { Command } from 'longloop/schema'
import picomatch from 'picomatch'
import { readPackageJson } from '../package-json.ts'
import type { Project } from '../project.ts'
import { bash, type Dialect, type Invocation, invocationsOf, powerShell, programOf } from '../shell/index.ts'
import { isCMake } from './build-files.ts'
import { isInTestFolder, isSourcePath, isTestPath, type Role } from './kinds.ts'
import { isTarget, readMakefile } from './makefile.ts'

const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/
const SCRIPT_RUNNER = /^(turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently)$/
const OTHER_PACKAGES = /^(-[rwFC]|--(recursive|filter|workspaces?|prefix|dir|cwd)(=.*)?|workspaces?)$/
const INTERPRETER =
  /^(node|tsx|ts-node|deno|bun|python[\d.]*|(ba|da|z)?sh|pwsh|powershell|ruby|perl|php|source|\.)$/
const NAMES_INTERPRETER = /^\$[({]?(\w+_)?(sh|shell|bash|py|python\d?|node|ruby|perl)\b[^/]*$/i
const TEST_RUNNER = /^(vitest|jest|mocha|ava|tap|pytest|py\.test|unittest|bats)$/
const INSPECTOR = /^(test|\[|[ef]?grep|rg|ls|cat|head|tail|wc|jq|stat|echo|true|false|exit|set|)$/
const LINTER =
  /^(eslint|oxlint|biome|prettier|oxfmt|xo|standard|ruff|black|flake8|pylint|isort|gofmt|golangci-lint|cargo (fmt|clippy))$/
const INLINE_CODE = /^(-[cep]|--eval|--print)$/
const FILE_OPTION =
  /^(-[cr]|--(config|config-file|configFile|rcfile|require|import|loader|file|project|test-reporter|env-file|setupFiles))$/
const SCRIPT_FILE = /^[^*?[{$]+\.([cm]?[jt]sx?|py|sh|bash|ps1|rb|pl|php|bats)$/
const JUDGING_NAME = /check|test|verify|lint|valid|grade|assert|expect|golden/i
const HELPING_NAME = /helper|support|common|harness/i
const PLACEHOLDER_SCRIPT = /no test specified/
/** A script that may be a harness or a generator, whatever is done with its output. */
const TOOLING = /(^|\/)(scripts?|tools|ci|hack)\/|(^|\/)(run|all|suite|e2e|smoke|gen|build)[^/]*$/
const TASK_FILES = new Map([
  ['just', ['justfile', 'Justfile']],
  ['task', ['Taskfile.yml', 'Taskfile.yaml']],
])
const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile']

/** A package manager is judged by what it goes on to run, where that can be followed. */
function mayRunTests(words: string[]): boolean {
  const program = programOf(words)
  const tool = program === 'cargo' ? `cargo ${words[1]}` : words[1] === '-m' ? (words[2] ?? '') : program
  return !INSPECTOR.test(program) && !LINTER.test(tool) && !PACKAGE_MANAGER.test(program)
}

const isInterpreter = (words: string[]) =>
  INTERPRETER.test(programOf(words)) || NAMES_INTERPRETER.test(words[0] ?? '')
const isDiff = (words: string[]) => /^(diff|cmp)$/.test(programOf(words))

/** Whether a command compares what the one before it printed. */
function compares(words: string[]): boolean {
  if (isDiff(words) || /^[ef]?grep$/.test(programOf(words))) return true
  const isTest = /^(test|\[)$/.test(programOf(words)) && !words.includes('$?')
  return isTest && words.some((word) => /^(==?|-eq)$/.test(word))
}

function dialectOf(script: string, text: string): Dialect | undefined {
  if (/\.(ps1|cmd|bat)$/i.test(script)) return powerShell
  return /\.(ba)?sh$/.test(script) || /^#!.*sh\b/.test(text) ? bash : undefined
}

/** Follows a check through package scripts, make targets and shell scripts, by reading them. */
export class Reach {
  /** Paths that the command runs or is configured by. One that is absent must stay so. */
  readonly files = new Set<string>()
  /** What make would build for the command, and skip if it were there already. */
  readonly targets = new Set<string>()
  readonly scripts = new Set<string>()
  readonly programs = new Set<string>()
  /** What the check calls that does not exist yet. */
  readonly unwritten = new Set<string>()
  readonly #roles = new Set<Role>()
  readonly #subjects = new Set<string>()
  /** The shell scripts that are being followed, the innermost last. */
  readonly #callers: string[] = []
  readonly #seen = new Set<string>()
  readonly #project: Project

  constructor(project: Project) {
    this.#project = project
  }

  get judgedBy(): Role[] {
    return [...this.#roles]
  }

  /** A path that is missing deep inside a script is more likely built by it than left to write, hence `direct`. */
  async follow(command: Command, cwd = '.', direct = true, dialect?: Dialect): Promise<void> {
    const key = JSON.stringify([command, cwd])
    if (this.#seen.has(key)) return
    this.#seen.add(key)
    const invocations = invocationsOf(command, cwd, dialect)
    for (const [index, invocation] of invocations.entries()) {
      this.#findSubject(invocation, invocations[index + 1])
      await this.#invoke(invocation, direct)
    }
  }

  /** A script whose output is compared is what the check is about, and what it is compared with is the judge. */
  #findSubject({ words, cwd, writes }: Invocation, next: Invocation | undefined): void {
    const script = words[isInterpreter(words) ? 1 : 0] ?? ''
    const path = this.#at(cwd, script)
    if (!next || !compares(next.words) || !this.#has(cwd, script) || TOOLING.test(path)) return
    this.#subjects.add(path)
    const expected = isDiff(next.words) ? next.words.slice(1).filter((word) => !writes.includes(word)) : []
    for (const word of expected) if (this.#has(next.cwd, word)) this.files.add(this.#at(next.cwd, word))
  }

  async #invoke({ words, cwd }: Invocation, direct: boolean): Promise<void> {
    const [first = '', ...args] = words
    const program = programOf(words)
    if (/^\w[\w.+-]*$/.test(program)) this.programs.add(program)
    if (!INSPECTOR.test(program)) this.#roles.add('config')
    if (mayRunTests(words)) this.#roles.add('test')
    if (first.includes('/') && !/node_modules|venv/.test(first)) await this.#script(first, cwd, direct)
    if (PACKAGE_MANAGER.test(program) || SCRIPT_RUNNER.test(program) || args[0] === '--run')
      await this.#packageScripts(words, cwd, direct)
    if (program === 'make') await this.#make(args, cwd, direct)
    if (program === 'cmake' || program === 'ctest')
      for (const path of this.#project.files.keys()) if (isCMake(path)) this.files.add(path)
    for (const name of TASK_FILES.get(program) ?? []) this.files.add(this.#at(cwd, name))

    const operands: string[] = []
    const flat = args.flatMap((word) => (word.startsWith('--') ? word.split(/=(.*)/s, 2) : word))
    for (const [index, word] of flat.entries()) {
      const path = this.#at(cwd, word)
      const isOption = FILE_OPTION.test(flat[index - 1] ?? '')
      if (!isOption && !word.startsWith('-')) operands.push(word)
      if (this.#project.files.has(path) && (isOption || /expected|golden/i.test(word))) this.files.add(path)
    }
    const module = args.includes('-m') ? args[args.indexOf('-m') + 1] : undefined
    if (TEST_RUNNER.test(module ?? program) || args.includes('--test')) this.#tests(operands, cwd, direct)
    else if (isInterpreter(words) && !module && !args.some((word) => INLINE_CODE.test(word))) {
      const script = operands.find((word) => SCRIPT_FILE.test(word) || this.#has(cwd, word))
      if (script) await this.#script(script, cwd, direct)
    } else if (module && JUDGING_NAME.test(module)) {
      this.files.add(this.#at(cwd, `${module.replaceAll('.', '/')}.py`))
    }
  }

  /** Scripts commonly name their neighbours from a variable, such as `$(dirname "$0")` or `$ROOT`. */
  #at = (cwd: string, word: string) => this.#project.layout.resolve(cwd, word.replace(/^\$.*?[)}\w]\//, ''))
  #has = (cwd: string, word: string) => this.#project.files.has(this.#at(cwd, word))

  #tests(operands: string[], cwd: string, direct: boolean): void {
    for (const [word = ''] of operands.map((operand) => operand.split('::'))) {
      // A runner takes part of a name as a filter, so a word that ends some file's path is not missing.
      const exists = () => [...this.#project.files.keys()].some((path) => path.endsWith(word))
      if (direct && SCRIPT_FILE.test(word) && !this.#has(cwd, word) && !exists())
        this.unwritten.add(this.#at(cwd, word))
    }
  }

  async #script(word: string, cwd: string, direct: boolean): Promise<void> {
    if (posix.isAbsolute(word)) return
    const path = this.#at(cwd, word)
    const text = await this.#project.read(path)
    if (!this.#project.files.has(path)) {
      if (direct && !word.includes('$')) this.unwritten.add(path)
    } else if (!(await this.#isProduct(path))) {
      this.files.add(path)
      const dialect = text && dialectOf(path, text)
      if (!dialect) return
      this.#callers.push(path)
      for (const folder of new Set([cwd, posix.dirname(path)]))
        await this.follow(text, folder, false, dialect)
      this.#callers.pop()
    }
  }

  /** A check may run the program under test itself, and that is the work rather than its judge. */
  async #isProduct(path: string): Promise<boolean> {
    if (isTestPath(path) || JUDGING_NAME.test(posix.basename(path))) return false
    const { main = 'index.js', bin } = readPackageJson(await this.#project.read('package.json'))
    return (
      this.#subjects.has(path) ||
      (isInTestFolder(this.#callers.at(-1) ?? '') && !TOOLING.test(path) && !HELPING_NAME.test(path)) ||
      isSourcePath(path) ||
      [main, ...Object.values(bin)].some((entry) => this.#at('.', entry) === path)
    )
  }

  async #packageScripts(words: string[], cwd: string, direct: boolean): Promise<void> {
    const { files, layout } = this.#project
    const program = programOf(words)
    const own = words.slice(1, words.includes('--') ? words.indexOf('--') : undefined)
    const isWide = SCRIPT_RUNNER.test(program) || own.some((word) => OTHER_PACKAGES.test(word))
    const operands = own.filter((word) => /^(?!-|run$|run-script$)./.test(word))
    const names = (isWide ? operands : operands.slice(0, 1)).map((name) => (name === 't' ? 'test' : name))
    const nearest = layout.upFrom(this.#at(cwd, '.')).map((folder) => this.#at(folder, 'package.json'))
    const manifests = isWide
      ? [...files.keys()].filter((path) => posix.basename(path) === 'package.json')
      : nearest.filter((path) => files.has(path)).slice(0, 1)

    let found = false
    const isNamed = picomatch(names.map((name) => name.replace(/^npm:(?=.)/, '')))
    for (const manifest of manifests) {
      const { scripts } = readPackageJson(await this.#project.read(manifest))
      for (const [name, line] of Object.entries(scripts)) {
        if (!isNamed(name) || PLACEHOLDER_SCRIPT.test(line)) continue
        found = true
        for (const hook of [`pre${name}`, name, `post${name}`]) {
          this.scripts.add(hook)
          await this.follow(scripts[hook] ?? '', posix.dirname(manifest), false)
        }
      }
    }
    if (!found || program === 'bun') this.#roles.add('test')
    const [name] = names
    if (found || name === undefined) return
    if (name === 'test' || own.some((word) => /^(--)?run(-script)?$/.test(word) && own[0] === word)) {
      if (direct) this.unwritten.add(`the package script "${name}"`)
    } else if (PACKAGE_MANAGER.test(program)) {
      // It runs a program of that name, unless the worker adds a script to stand in for it.
      this.scripts.add(name)
      await this.follow([name, ...words.slice(words.indexOf(name) + 1)], cwd, direct)
    }
  }

  async #make(args: string[], start: string, direct: boolean): Promise<void> {
    const valueOf = (flag: string) => (args.includes(flag) ? args[args.indexOf(flag) + 1] : undefined)
    const [folder, file] = [valueOf('-C'), valueOf('-f')]
    const cwd = this.#at(start, folder ?? '.')
    const candidates = (file ? [file] : MAKEFILES).map((name) => this.#at(cwd, name))
    const makefile = candidates.find((path) => this.#project.files.has(path))
    if (!makefile && (this.programs.has('cmake') || this.programs.has('configure'))) return
    const { rules, includes, hasPatterns } = await readMakefile(
      (makefile && (await this.#project.read(makefile))) ?? '',
      (name) => this.#project.read(this.#at(cwd, name)),
    )
    const goals = new Set(
      args.filter((word) => /^[a-z][^=]*$/i.test(word) && word !== folder && word !== file),
    )
    const rulesFor = (goal: string) =>
      rules.filter(({ targets }) => targets.some((target) => isTarget(goal, target)))
    const areDefined = [...goals].every((goal) => rulesFor(goal).length > 0)
    if (!makefile || (includes.length === 0 && !hasPatterns && !areDefined)) {
      if (direct) this.unwritten.add(`the make target "${[...goals].join(' ') || 'all'}"`)
      return
    }
    for (const path of [...candidates, ...includes.map((name) => this.#at(cwd, name))]) this.files.add(path)
    if (goals.size === 0)
      goals.add(rules.flatMap(({ targets }) => targets).find((name) => /^\w/.test(name)) ?? '')
    const phony = rulesFor('.PHONY').flatMap(({ needs }) => needs)
    for (const goal of goals) {
      const needs = rulesFor(goal).flatMap((rule) => rule.needs)
      const isFile = rulesFor(goal).length > 0 && !phony.includes(goal)
      if (isFile) this.targets.add(this.#at(cwd, goal))
      // One that needs nothing is up to date even where git ignores it, and the room dates it long ago.
      if (isFile && needs.length === 0 && /^(check|test|verify|lint)s?$/.test(goal))
        this.files.add(this.#at(cwd, goal))
      for (const need of needs) if (!need.includes('%')) goals.add(need)
      for (const { recipe } of rulesFor(goal)) await this.follow(recipe, cwd, false)
    }
  }
}
