import * as fc from 'fast-check'
import { Lexer } from 'marked'
import { expect, test } from 'vitest'
import { code, plain } from '../src/records/markdown.ts'

const PIECES = [
  'a',
  '1',
  ' ',
  '.',
  ')',
  '_',
  '__',
  '*',
  '`',
  '```',
  '~',
  '\\',
  '#',
  '>',
  '-',
  '+',
  '=',
  '[',
  ']',
  '(',
  ':',
  '!',
  '<b>',
  '&lt;',
  '|',
  '值',
]
const lines = fc
  .array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 12 })
  .map((pieces) => pieces.join('').replaceAll(/ +/g, ' ').trim())
  .filter(Boolean)

/** What a reader sees, with anything that is not text marked. */
const seen = (tokens) =>
  tokens
    .map(({ type, text, tokens: inner }) => {
      if (!['paragraph', 'text', 'escape'].includes(type)) return `«${type}:${text}»`
      return inner ? seen(inner) : text
    })
    .join('')

test("anyone's text reads in the handoff as it was written", async () => {
  await fc.assert(
    fc.property(lines, (line) => {
      expect(seen(Lexer.lex(plain(line)))).toBe(line)
      expect(seen(Lexer.lex(`See ${code(line)}`))).toBe(`See «codespan:${line}»`)
    }),
    { seed: 1, numRuns: 5000 },
  )
})

test('ordinary text is left as it is', () => {
  const text = String.raw`test_sum in C:\src fails (2 > 1), see [1] & issue #3.`
  expect(plain(text)).toBe(text)
})
