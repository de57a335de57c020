import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked'
import { type ComponentChildren, h } from 'preact'
import { t } from '../locale/index.ts'
import { Output } from './layout.tsx'

const cells = (tag: 'th' | 'td', row: Tokens.TableCell[]) =>
  h('tr', {}, ...row.map((cell) => h(tag, {}, draw(cell.tokens))))

function drawOne(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case 'heading':
      return h(token.depth === 1 ? 'h4' : 'h5', {}, draw(token.tokens))
    case 'paragraph':
      return <p>{draw(token.tokens)}</p>
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, {}, draw(token.tokens))
    case 'list':
      return h(token.ordered ? 'ol' : 'ul', {}, ...token.items.map((item) => h('li', {}, draw(item.tokens))))
    case 'table': {
      const body = h('tbody', {}, ...token.rows.map((row) => cells('td', row)))
      return h('table', {}, h('thead', {}, cells('th', token.header)), body)
    }
    case 'code':
      return <Output label={t('output')}>{token.text}</Output>
    case 'codespan':
      return <code>{token.text}</code>
    case 'text':
      return token.tokens ? draw(token.tokens) : token.text
    case 'escape':
      return token.text
    case 'space':
      return null
    default:
      return token.raw
  }
}

const draw = (tokens: Token[]): ComponentChildren => tokens.map((token) => drawOne(token as MarkedToken))

/** Builds elements from tokens, never from HTML. Tags, links and images stay the text that they were written as. */
export const Markdown = ({ text }: { text: string }) => <div class="ll-markdown">{draw(Lexer.lex(text))}</div>
