import { columns, paragraphs, section } from '../text/columns.ts'
import {
  type CommandName,
  commandOf,
  commandsOn,
  findCommand,
  flagOf,
  flagsOf,
  prefixOf,
  type Surface,
  wordOf,
} from './table.ts'

const EXIT_CODES = [
  ['0', 'Done'],
  ['1', 'Internal error'],
  ['2', 'Bad input, or a refused start'],
  ['3', 'Exhausted: out of budget'],
  ['4', 'Blocked: needs a person'],
  ['5', 'Any other stop, signals included'],
]

function usage(name: CommandName, surface: Surface): string {
  const { takesId, text } = commandOf(name)
  return [wordOf(name, surface), takesId && '[ID]', text].filter(Boolean).join(' ')
}

function overview(surface: Surface): string {
  const prefix = prefixOf(surface)
  const commands = commandsOn(surface).map((name) => [usage(name, surface), commandOf(name).about])
  return paragraphs(
    ['LongLoop runs a long task until its checks prove that it is done.'],
    [`  ${prefix} ${wordOf('start', surface)} "Fix the login tests" --check "npm test"`],
    section('Commands', columns(commands)),
    [`ID names an earlier Run. For a command's flags: ${prefix} help COMMAND`],
  )
}

function details(name: CommandName, surface: Surface): string {
  const flags = flagsOf(name, surface).map((flagName) => {
    const { value = '', repeats, about = '' } = flagOf(flagName) ?? {}
    return [`--${flagName} ${value}`, repeats ? `${about} (repeatable)` : about]
  })
  const drives = surface === 'terminal' && (name === 'start' || name === 'resume')
  return paragraphs(
    [`${prefixOf(surface)} ${usage(name, surface)}`],
    [`${commandOf(name).about}.`],
    section('Flags', columns(flags)),
    section('Exit codes', drives ? columns(EXIT_CODES) : []),
  )
}

export function helpText(surface: Surface, topic = ''): string {
  const name = findCommand(topic, surface)
  return name ? details(name, surface) : overview(surface)
}
