import { clip, LongLoopError } from 'longloop/util'
import { flagOf } from './table.ts'

/** A command's arguments, before they are checked. */
export type Token = { flag: string; value?: string } | { text: string }

const FLAG = /--([a-zA-Z][\w-]*)(?:(=)|(?=\s|$))/y
const SPACE = /\s*/y
const WORD = /\S*/y
const QUOTED = /(?:"((?:\\.|[^"\\])*)"|'([^']*)'|“([^“”]*)”|‘([^‘’]*)’)(?=\s|$)/sy
/** A word of free text. What stands in backticks or double quotes is one word, even if it looks like flags. */
const PROSE = /(?:`[^`]*`|"[^"]*")(?!\w)\S*|\S+/y

class Scanner {
  at = 0
  readonly line: string

  constructor(line: string) {
    this.line = line
  }

  peek(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at
    return pattern.exec(this.line)
  }

  take(pattern: RegExp): RegExpExecArray | null {
    const match = this.peek(pattern)
    this.at += match?.[0].length ?? 0
    return match
  }

  /** Skips space, and says whether the line goes on with anything but a flag. */
  hasText(): boolean {
    this.take(SPACE)
    return this.at < this.line.length && !this.peek(FLAG)
  }

  quoted(): string | undefined {
    const [, double, ...others] = this.take(QUOTED) ?? []
    return double?.replaceAll(/\\(["\\])/g, '$1') ?? others.find((text) => text !== undefined)
  }
}

function readValue(scanner: Scanner, flag: string): string {
  const quoted = scanner.quoted()
  if (quoted !== undefined) return quoted
  const word = scanner.take(WORD)?.[0] ?? ''
  if (!/^["'“‘]/.test(word)) return word
  const fix = 'Close it before the next space, and write a " inside double quotes as \\".'
  throw new LongLoopError('bad-input', `The quote in --${flag} ${clip(word, 40)} is not closed. ${fix}`)
}

/** Free text up to the next flag, exactly as typed. Quotes are removed only where they enclose all of it. */
function readText(scanner: Scanner): string {
  const start = scanner.at
  if (scanner.take(/--\s+/y)) return scanner.take(/.*/sy)?.[0].trimEnd() ?? ''
  const quoted = scanner.quoted()
  if (quoted !== undefined && !scanner.hasText()) return quoted
  scanner.at = start
  let end = start
  while (scanner.hasText()) {
    scanner.take(PROSE)
    end = scanner.at
  }
  return scanner.line.slice(start, end)
}

/**
 * Splits what follows a `/run` command. This is no shell: people write prose here, in which an apostrophe
 * opens nothing and `$(…)` means nothing. Only a flag's value is read as a quoted word.
 */
export function splitLine(line: string): Token[] {
  const scanner = new Scanner(line)
  const tokens: Token[] = []
  for (;;) {
    if (scanner.hasText()) tokens.push({ text: readText(scanner) })
    const [, flag, equals] = scanner.take(FLAG) ?? []
    if (flag === undefined) return tokens
    const hasValue = equals !== undefined || (flagOf(flag)?.value !== undefined && scanner.hasText())
    tokens.push(hasValue ? { flag, value: readValue(scanner, flag) } : { flag })
  }
}

const ARGUMENT_FLAG = /^(?:--([\w-]+)(?:=(.*))?|-([a-zA-Z]))$/s
const SHORT_FLAGS: Record<string, string> = { y: 'yes', h: 'help' }

/**
 * The same tokens from arguments that a shell has split. Unlike with `util.parseArgs`, prose that starts with
 * a dash, such as a pasted list, stays text.
 */
export function splitArgv(argv: readonly string[]): Token[] {
  const end = argv.includes('--') ? argv.indexOf('--') : argv.length
  const tokens: Token[] = []
  for (const [at, word] of argv.entries()) {
    if (at === end) continue
    const [isFlag, long, value, short = ''] = (at < end && ARGUMENT_FLAG.exec(word)) || []
    const last = tokens.at(-1)
    if (isFlag) tokens.push({ flag: long ?? SHORT_FLAGS[short] ?? short, value })
    else if (last && 'text' in last) last.text += ` ${word}`
    else if (last && at < end && last.value === undefined && flagOf(last.flag)?.value) last.value = word
    else tokens.push({ text: word })
  }
  return tokens
}
