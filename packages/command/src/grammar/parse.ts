import { closest, distance } from 'fastest-levenshtein'
import { clip, LIMITS, LongLoopError, oneLine } from 'longloop/util'
import {
  type CommandName,
  commandOf,
  commandsOn,
  findCommand,
  type FlagName,
  flagOf,
  flagsOf,
  prefixOf,
  type Surface,
  wordOf,
} from './table.ts'
import { splitArgv, splitLine, type Token } from './words.ts'

/** A command that is well-formed. Its values are still text: the contract's schema judges those. */
export interface Request {
  command: CommandName
  /** The Run that it names, if not the current one. */
  id?: string
  text?: string
  /** In the order given. A switch has the value `''`. */
  flags: { name: FlagName; value: string }[]
}

const bad = (message: string) => new LongLoopError('bad-input', message)
const quote = (text: string) => `"${oneLine(clip(text, 60))}"`

function suggestion(word: string, known: string[]): string {
  if (known.length === 0 || word.length > 30) return ''
  const nearest = closest(word, known)
  return distance(word, nearest) <= 2 ? ` Did you mean ${nearest}?` : ''
}

function commandNamed(word: string, surface: Surface): CommandName {
  const command = findCommand(word, surface)
  if (command) return command
  const known = commandsOn(surface).map((name) => wordOf(name, surface))
  const hint = suggestion(word, known) || ` See ${prefixOf(surface)} help.`
  throw bad(`${quote(word)} is not a command.${hint}`)
}

function checkFlags(command: CommandName, tokens: Token[], surface: Surface): Request['flags'] {
  const allowed = flagsOf(command, surface)
  const seen = new Set<string>()
  return tokens.flatMap((token) => {
    if ('text' in token) return []
    const name = allowed.find((flag) => flag === token.flag)
    const typed = `${token.flag.length === 1 ? '-' : '--'}${clip(token.flag, 40)}`
    if (!name) {
      const known = allowed.map((flag) => `--${flag}`)
      const hint = commandOf(command).text ? ' If it is part of the text, put the text in quotes.' : ''
      throw bad(`${typed} is not a flag of ${wordOf(command, surface)}.${suggestion(typed, known) || hint}`)
    }
    const flag = flagOf(name)
    if (!flag?.value && token.value !== undefined) throw bad(`${typed} takes no value.`)
    if (flag?.value && token.value === undefined) throw bad(`${typed} needs a value: ${typed} ${flag.value}`)
    if (flag?.value && !token.value?.trim()) throw bad(`${typed} must not be blank.`)
    if (flag?.value && !flag.repeats && seen.has(name)) throw bad(`${typed} is given twice.`)
    seen.add(name)
    return [{ name, value: token.value ?? '' }]
  })
}

function toRequest(command: CommandName, tokens: Token[], surface: Surface): Request {
  if (tokens.some((token) => 'flag' in token && token.flag === 'help'))
    return { command: 'help', text: command, flags: [] }
  const flags = checkFlags(command, tokens, surface)
  const shape = commandOf(command)
  const word = wordOf(command, surface)

  const [first, stray] = tokens.flatMap((token) => ('text' in token ? [token.text] : []))
  if (stray !== undefined)
    throw bad(`${quote(stray)} belongs to no flag. Put a value that has spaces in quotes.`)
  const [lead = '', id] = (shape.takesId && /^(R-[0-9a-z]+)(?:\s+|$)/.exec(first ?? '')) || []
  const rest = first?.slice(lead.length)
  const text = rest?.trim() ? rest : undefined

  if (text !== undefined && !shape.text) {
    const hint = surface === 'session' ? ` To make it an objective, write /run start ${word} …` : ''
    throw bad(`${word} does not take ${quote(text)}.${hint}`)
  }
  if (text === undefined && shape.text && !shape.text.startsWith('['))
    throw bad(`${word} needs ${shape.text}.`)
  if (command === 'help' && text !== undefined) return { command, text: commandNamed(text, surface), flags }
  return { command, ...(id && { id }), ...(text && { text }), flags }
}

/** Reads what follows `/run`. A line that starts with no command is an objective. */
export function parseLine(line: string): Request {
  if (line.length > LIMITS.contractBytes) throw bad('The command is over the limit of 1 MB.')
  const [lead = '', word = ''] = /^\s*(\S*)/.exec(line) ?? []
  if (word === '' || word === '--help') return { command: 'help', flags: [] }
  const command = findCommand(word, 'session')
  if (!command && findCommand(line.trim(), 'terminal'))
    throw bad(`${word} is a terminal command: run longloop ${word}.`)
  return toRequest(command ?? 'start', splitLine(command ? line.slice(lead.length) : line), 'session')
}

const ALIASES = new Map([
  ['--help', 'help'],
  ['-h', 'help'],
  ['--version', 'version'],
  ['-V', 'version'],
])

/** Reads the arguments of `longloop`. */
export function parseArgv(argv: readonly string[]): Request {
  const [word = 'help', ...args] =
    argv[0] === '--json' && argv[1] ? [argv[1], argv[0], ...argv.slice(2)] : argv
  return toRequest(commandNamed(ALIASES.get(word) ?? word, 'terminal'), splitArgv(args), 'terminal')
}

export const valuesOf = ({ flags }: Request, name: FlagName) =>
  flags.filter((flag) => flag.name === name).map(({ value }) => value)

export const valueOf = (request: Request, name: FlagName): string | undefined => valuesOf(request, name)[0]

export const hasFlag = (request: Request, name: FlagName) => valueOf(request, name) !== undefined
