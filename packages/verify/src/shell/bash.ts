import { type Command, parse } from 'unbash'
import type { Dialect, Statement, Step } from './dialect.ts'

function statementOf({ prefix, name, suffix }: Command): Statement {
  const parts = [...prefix, ...(name ? [name] : []), ...suffix]
  return {
    words: parts.flatMap((part) => (part.type === 'Word' ? part.value : [])),
    writes: parts.flatMap((part) =>
      part.type === 'Redirect' && /^&?>[>|]?$/.test(part.operator) && part.target ? part.target.value : [],
    ),
  }
}

function* stepsIn(node: unknown): Generator<Step> {
  if (typeof node !== 'object' || node === null) return
  const type = 'type' in node ? node.type : undefined
  if (type === 'Subshell') yield 'enter-subshell'
  for (const child of Object.values(node)) yield* stepsIn(child)
  if (type === 'Subshell') yield 'leave-subshell'
  if (type === 'Command') yield statementOf(node as Command)
}

export const bash: Dialect = {
  program: 'bash',
  fallback: 'sh',
  argumentsFor: (line) => ['-o', 'pipefail', '-c', line],
  // The parser fills in parts lazily, and serialising is how it hands over the whole tree.
  read: (line) => stepsIn(JSON.parse(JSON.stringify(parse(line)))),
  stretch: /'[^']*'|"(?:\\.|[^"\\])*"|(?:\\.|[^'"\\])+/gs,
  escape(text, stretch) {
    if (stretch.startsWith("'")) return text.replaceAll("'", String.raw`'\''`)
    return text.replaceAll(stretch.startsWith('"') ? /[\\"$`]/g : /[^\p{L}\p{N}_./-]/gu, '\\$&')
  },
}

export const shellWord = (text: string) => `'${bash.escape(text, "'")}'`
