import { posix } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import * as toml from 'smol-toml'
import * as yaml from 'yaml'
import { isTestPath } from './kinds.ts'
import { pinPom, pomJudge } from './pom.ts'
import { pinRustTests, rustTests } from './rust.ts'

/** A file of which only a part belongs to the judge. */
export interface Part {
  /** That part of `text`, for comparing and for showing. Empty where it has none. */
  of(text: string): string
  /** `delivered`, with that part as it was in `start`. */
  pin(start: string, delivered: string): string
}

type Table = Record<string, unknown>
const isTable = (value: unknown): value is Table => typeof value === 'object' && value !== null

interface Format {
  parse(text: string): unknown
  write(table: Table, like: string): string
}

const JSON_FORMAT: Format = {
  parse: JSON.parse,
  // A check may run a formatter over the manifest, so its indentation is kept.
  write: (table, like) => `${JSON.stringify(table, null, /^[ \t]+/m.exec(like)?.[0] ?? 2)}\n`,
}
const TOML_FORMAT: Format = { parse: toml.parse, write: (table) => toml.stringify(table) }
const YAML_FORMAT: Format = { parse: (text) => yaml.parse(text), write: (table) => yaml.stringify(table) }

function valueAt(table: unknown, [key, ...rest]: string[]): unknown {
  if (key === undefined) return table
  return isTable(table) ? valueAt(table[key], rest) : undefined
}

function withValue(table: unknown, [key = '', ...rest]: string[], value: unknown): Table {
  const { [key]: current, ...others } = isTable(table) ? table : {}
  if (rest.length > 0) return { ...others, [key]: withValue(current, rest, value) }
  return value === undefined ? others : { ...(isTable(table) ? table : {}), [key]: value }
}

function byKey(format: Format, fixed: string[][], found: (table: unknown) => string[][] = () => []): Part {
  const read = (text: string) => {
    try {
      return text === '' ? {} : format.parse(text.replace(/^\uFEFF/, ''))
    } catch {
      return undefined
    }
  }
  return {
    of(text) {
      const table = read(text)
      if (table === undefined) return text
      const lines = [...fixed, ...found(table)].map((key) => [
        key.join('.'),
        JSON.stringify(valueAt(table, key), null, 2),
      ])
      return lines.map(([key, value]) => (value === undefined ? '' : `${key} = ${value}\n`)).join('')
    },
    pin(start, delivered) {
      const [before, after] = [read(start), read(delivered)]
      // A runner's parser may accept what ours does not, so an unreadable manifest is pinned whole.
      if (before === undefined || !isTable(after)) return start
      const changed = [...fixed, ...found(before), ...found(after)].filter(
        (key) => !isDeepStrictEqual(valueAt(before, key), valueAt(after, key)),
      )
      const pinned = changed.reduce((table, key) => withValue(table, key, valueAt(before, key)), after)
      return format.write(pinned, delivered)
    },
  }
}

const GO_REPLACEMENT = /^replace\s*\([^)]*\)|^replace\s.*/gm
const replacementsIn = (text: string) =>
  (text.match(GO_REPLACEMENT) ?? []).map((match) => `${match}\n`).join('')

const keysOf = (list: string) => list.split(/\s+/).map((key) => key.split('.'))

const PACKAGE_KEYS = keysOf(
  'jest mocha ava tap c8 nyc babel eslintConfig eslintIgnore prettier xo standard config wireit',
)
const PARTS: Record<string, Part> = {
  'pnpm-workspace.yaml': byKey(
    YAML_FORMAT,
    keysOf('scriptShell shellEmulator nodeOptions enablePrePostScripts pnpmfile bail filter ignoreScripts'),
  ),
  'pyproject.toml': byKey(
    TOML_FORMAT,
    keysOf(`tool.pytest tool.coverage tool.mypy tool.pyright tool.ruff tool.pylint tool.tox tool.poe
      tool.hatch.envs tool.pdm.scripts project.entry-points.pytest11`),
  ),
  'cargo.toml': byKey(
    TOML_FORMAT,
    keysOf(
      'test lib.test lib.doctest lib.harness package.autotests profile.test patch lints workspace.lints',
    ),
  ),
  'go.mod': {
    of: replacementsIn,
    pin: (start, delivered) => `${delivered.replaceAll(GO_REPLACEMENT, '')}\n${replacementsIn(start)}`,
  },
  'pom.xml': { of: pomJudge, pin: pinPom },
}

/** The `imports` that lead to a test's helpers, with any that would take their place. */
function testAliases(manifest: unknown): string[][] {
  const imports = valueAt(manifest, ['imports'])
  const aliases = isTable(imports) ? Object.entries(imports) : []
  const leadsToTests = ([alias, target]: [string, unknown]) =>
    [`./${alias.slice(1)}`, ...JSON.stringify(target).split('"')].some(
      (word) => word.startsWith('./') && isTestPath(word),
    )
  const pinned = aliases.filter(leadsToTests).map(([alias]) => alias)
  const prefixes = pinned.flatMap((alias) => /^(.*)\*/.exec(alias)?.[1] ?? [])
  return aliases
    .filter(([alias]) => pinned.includes(alias) || prefixes.some((prefix) => alias.startsWith(prefix)))
    .map(([alias]) => ['imports', alias])
}

/** `scripts` are the package scripts that the checks reach. */
export function partOf(path: string, scripts: string[]): Part | undefined {
  const name = posix.basename(path).toLowerCase()
  if (name.endsWith('.rs')) return { of: rustTests, pin: pinRustTests }
  if (name !== 'package.json') return Object.hasOwn(PARTS, name) ? PARTS[name] : undefined
  return byKey(JSON_FORMAT, [...scripts.map((script) => ['scripts', script]), ...PACKAGE_KEYS], testAliases)
}
