import stripJsonComments from 'strip-json-comments'
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit, type Document } from 'yaml'
import { failureOf } from '../util/errors.ts'

export interface Flaw {
  line: number
  message: string
}

/** A YAML or JSON text as data, with the way back from a key to its line. */
export type Source = { data: unknown; lineOf(path: readonly PropertyKey[]): number } | { flaws: Flaw[] }

/** Valid YAML that drops part of what was typed: `check: ! grep TODO` would pass exactly when it should fail. */
function swallowedText(document: Document): { offset: number; message: string }[] {
  const found: { offset: number; message: string }[] = []
  visit(document, {
    Scalar(_, { tag, anchor, comment, type, value, range }) {
      const offset = range?.[0] ?? 0
      if (tag?.startsWith('!')) found.push({ offset, message: 'text that starts with ! must be in quotes' })
      if (!anchor && type === 'PLAIN' && typeof value === 'string' && /^\d/.test(comment ?? ''))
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

export function parseSource(text: string, format: 'yaml' | 'json'): Source {
  const lineCounter = new LineCounter()
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line
  const clean = text.replaceAll(/\r\n?/g, '\n')
  // JSON goes through the YAML parser too, which knows lines and refuses a key given twice.
  const document = parseDocument(format === 'json' ? stripJsonComments(clean).replaceAll('\t', ' ') : clean, {
    lineCounter,
    merge: true,
    prettyErrors: false,
    logLevel: 'error',
    schema: format === 'json' ? 'json' : 'core',
  })

  const errors = document.errors.slice(0, 1).map(({ code, pos: [offset], message }) => ({
    offset,
    message:
      code === 'DUPLICATE_KEY'
        ? `${/^[^:\n]*/.exec(clean.slice(offset))?.[0]} is given twice`
        : code === 'MULTIPLE_DOCS'
          ? 'a contract file holds one document'
          : `not valid ${format.toUpperCase()}: ${message}`,
  }))
  const flaws = errors.length > 0 ? errors : swallowedText(document)
  if (flaws.length > 0)
    return { flaws: flaws.map(({ offset, message }) => ({ line: lineAt(offset), message })) }

  try {
    return { data: document.toJS(), lineOf: (path) => lineAt(offsetOf(document.contents, path)) }
  } catch (error) {
    let offset: number | undefined
    visit(document, {
      Alias(_, alias) {
        if (alias.resolve(document)) return undefined
        offset = alias.range?.[0]
        return visit.BREAK
      },
    })
    const message =
      offset === undefined ? failureOf(error).message : 'text that starts with * must be in quotes'
    return { flaws: [{ line: lineAt(offset), message }] }
  }
}
