import stripJsonComments from 'strip-json-comments'
import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  parseDocument,
  visit,
  type Document,
  type YAMLError,
} from 'yaml'
import { failureOf } from '../util/errors.ts'

type Format = 'yaml' | 'json'

export interface Flaw {
  line: number
  message: string
}

/** A YAML or JSON text as data, with the way back from a key to its line. */
export type Source = { data: unknown; lineOf(path: readonly PropertyKey[]): number } | { flaws: Flaw[] }

/** Enough for some 20,000 list items. Within 1 MB, far more would fit, and take the parser minutes and gigabytes. */
const MAX_TOKENS = 60_000

function isTooDense(text: string): boolean {
  let tokens = 0
  for (const token of new Lexer().lex(text)) if (token.trim() && ++tokens > MAX_TOKENS) return true
  return false
}

/** Text that YAML takes for its own syntax: `check: ! grep TODO` would pass exactly when it should fail. */
function swallowedText(document: Document): { offset: number; message: string }[] {
  const found: { offset: number; message: string }[] = []
  const anchors = new Set<string | undefined>()
  visit(document, {
    Collection: (_, { anchor }) => void anchors.add(anchor),
    Alias(_, { source, range }) {
      if (!anchors.has(source))
        found.push({ offset: range?.[0] ?? 0, message: 'text that starts with * must be in quotes' })
    },
    Scalar(_, { tag, anchor, comment, type, value, range }) {
      const offset = range?.[0] ?? 0
      anchors.add(anchor)
      if (tag?.startsWith('!')) found.push({ offset, message: 'text that starts with ! must be in quotes' })
      if (type === 'PLAIN' && typeof value === 'string' && /^\d/.test(comment ?? ''))
        found.push({ offset, message: 'text that holds # must be in quotes, or the rest is a comment' })
    },
  })
  return found
}

/** Where the deepest part of `path` that exists is written. */
function offsetOf(node: unknown, [key, ...rest]: readonly PropertyKey[]): number | undefined {
  if (key === undefined) return undefined
  const pair = isMap(node) && node.items.find((item) => isScalar(item.key) && String(item.key.value) === key)
  const item: unknown = isSeq(node) ? node.items[Number(key)] : undefined
  const [start, child] = pair ? [pair.key, pair.value] : [item, item]
  return isNode(start) ? (offsetOf(child, rest) ?? start.range?.[0]) : undefined
}

function explain({ code, pos: [offset], message }: YAMLError, text: string, format: Format): string {
  const [line = ''] = text.slice(offset).split('\n', 1)
  if (code === 'DUPLICATE_KEY') return `${line.split(':', 1)[0]} is given twice`
  if (code === 'MULTIPLE_DOCS') return 'a contract file holds one document'
  if (line.startsWith('```')) return 'remove the Markdown fence around the contract'
  if (line.includes(':\u00A0')) return 'the colon is followed by a no-break space, where it needs a plain one'
  return `not valid ${format.toUpperCase()}: ${message}`
}

export function parseSource(text: string, format: Format): Source {
  const lineCounter = new LineCounter()
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line
  const clean = text.replaceAll(/\r\n?/g, '\n')
  // JSON goes through the YAML parser too, which knows lines and refuses a key given twice.
  const yaml = format === 'json' ? stripJsonComments(clean).replaceAll('\t', ' ') : clean
  if (isTooDense(yaml))
    return { flaws: [{ line: 1, message: 'it holds too many keys and values for a contract' }] }
  const document = parseDocument(yaml, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    schema: format === 'json' ? 'json' : 'core',
  })

  const errors = document.errors
    .slice(0, 1)
    .map((error) => ({ offset: error.pos[0], message: explain(error, clean, format) }))
  const flaws = errors.length > 0 ? errors : swallowedText(document)
  if (flaws.length > 0)
    return { flaws: flaws.map(({ offset, message }) => ({ line: lineAt(offset), message })) }

  try {
    return { data: document.toJS(), lineOf: (path) => lineAt(offsetOf(document.contents, path)) }
  } catch (error) {
    return { flaws: [{ line: 1, message: failureOf(error).message }] }
  }
}
