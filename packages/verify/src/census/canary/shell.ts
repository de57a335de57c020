import { parse } from 'unbash'

/** The text of each step of a shell line: whatever stands between `&&`, `||`, `;` and line ends. */
export function commandsOf(line: string): string[] {
  return parse(line)
    .commands.flatMap(({ command }) => (command.type === 'AndOr' ? command.commands : [command]))
    .map(({ pos, end }) => line.slice(pos, end))
}
