import type { Language } from './languages.ts'

export interface Marker {
  line: number
  text: string
  /** The name of the function that it is in. */
  owner: string
}

const UNWRITTEN =
  /\b(not[ _](yet[ _])?implemented|not supported yet|unimplemented|implement (me|this|later)|to be implemented)\b|^(todo|fixme|tbd|stub|wip)\b(?! +(\S+ +)?(not|is|does|with|must|already|item|list))/i
const DEFERRED = /\b(yet|later|implement (me|this))\b|^(todo|fixme|tbd|stub|wip)\b/i
const ONLY_THE_MARKER = /^((method|function) )?(not[ _]implemented|unimplemented)\W*$/i
const DELIBERATE =
  /sub-?class|overrid|abstract|derived|child class|(must|should)( be)? implement|support|platform|\bon (windows|this|[%${])|instead|deprecated|read-?only|cannot/i

const FUNCTION =
  /\b(def|fn|func|fun|function)\b|=>\s*\{$|^(?!(\} )?(if|else|for|while|switch|catch|match|try|when)\b)[^=]*\w(<.*>)?\(.*\{$/
const NAME = /\b(?!(func|function|async|pub)\b)\w+(?=\s*(<.*>)?\s*[(=])/
const BRANCH = /^(\} )?(if|elif|else|case|default|except|catch)\b|^[^(]*(\(.*\))?\s*(=>|->)\s*\{?$/
const FALLBACK = /^(\} )?(else\b(?! if)|default\b|case _|except\b|catch\b|_\s*=>)/
const ABSTRACT =
  /^(export )?(default )?(public )?(abstract class|(pub(\(\w+\))? )?trait|interface)\b|\bclass (_?(Base|Abstract)\w*|\w*(Base|Interface|Mixin|Protocol))\b|\bclass \w+\(.*\b(ABC|ABCMeta|Protocol)\b/
const TEST_CODE = /^#\[(cfg\((all\()?test|(\w+::)?test)\b/

const indentOf = (line: string) => line.length - line.trimStart().length

/** The lines that open the blocks around a line, innermost first, each with the decorators above it. */
function enclosing(lines: string[], at: number): { head: string; decorators: string[] }[] {
  const blocks = []
  let indent = indentOf(lines[at] ?? '')
  for (let index = at - 1; index >= 0 && indent > 0; index--) {
    const line = lines[index] ?? ''
    // A signature over several lines ends in a line that starts with its closing bracket.
    if (!line.trim() || indentOf(line) >= indent || /^\s*([)\]{]|where\b)/.test(line)) continue
    indent = indentOf(line)
    const above = lines.slice(Math.max(0, index - 5), index).map((each) => each.trim())
    blocks.push({
      head: line.trim().slice(0, 300),
      decorators: above.slice(above.findLastIndex((each) => !/^[@#]/.test(each)) + 1),
    })
  }
  return blocks
}

/** Whether some class extends the one that `head` declares, and has its own `method`. */
function isOverridden(head: string, method: string, sources: string[]): boolean {
  const type = /\bclass (\w+)/.exec(head)?.[1]
  if (!type || !method) return false
  const subclass = new RegExp(String.raw`\bclass \w+(?:\([^)]*|[^{\n]* extends )\b${type}\b`)
  const override = new RegExp(String.raw`(?<![.\w])${method}\s*\(`)
  return sources.some((source) => {
    const start = source.search(subclass)
    return start >= 0 && override.test(source.slice(start))
  })
}

/** The unimplemented markers in a file, and its TODO comments. `related` are files that may hold subclasses. */
export function scan(
  source: string,
  language: Language,
  related: string[],
): { markers: Marker[]; todos: string[] } {
  const todos: string[] = []
  const strings = new Map<number, string>()
  const code = source.replace(language.text, (text: string, ...rest: unknown[]) => {
    const isComment = /^(#|\/[/*])/.test(text)
    if (isComment) todos.push(...(text.match(/\b(TODO|FIXME|XXX)\b.*/g) ?? []))
    else
      strings.set(
        Number(rest.find((each) => typeof each === 'number')),
        text.replace(/^(r#*)?["'`]+|["'`]+#*$/g, ''),
      )
    return (isComment ? ' ' : '"') + text.slice(1).replace(/[^\n]/g, ' ')
  })
  const [lines, original] = [code.split('\n'), source.split('\n')]

  const messageAfter = (end: number) => {
    const gap = /^\s*\(?\s*f?(?=")/.exec(code.slice(end, end + 200))
    if (gap) return strings.get(end + gap[0].length) ?? ''
    return /^\(\s*[^\s)]/.test(code.slice(end, end + 200)) ? '(computed)' : ''
  }
  const candidates = [
    ...(language.marker ? code.matchAll(language.marker) : []),
    ...[...code.matchAll(language.failure)].filter((match) =>
      UNWRITTEN.test(messageAfter(match.index + match[0].length)),
    ),
  ]

  const markers = new Map<number, Marker>()
  for (const { 0: statement, index } of candidates) {
    const message = messageAfter(index + statement.length)
    const at = code.slice(0, index).split('\n').length - 1
    const lead = code
      .slice(code.lastIndexOf('\n', index) + 1, index)
      .trim()
      .slice(-300)
    const blocks = enclosing(lines, at)
    const heads = [lead, ...blocks.map(({ head }) => head)].filter(Boolean)
    const owner = NAME.exec(heads.find((head) => FUNCTION.test(head)) ?? heads[0] ?? '')?.[0] ?? ''
    const decorators = blocks.flatMap((block) => block.decorators)
    if (decorators.some((each) => TEST_CODE.test(each))) continue

    if (!/^todo/i.test(statement) && !DEFERRED.test(message)) {
      const inline = /^\s*(@|#\[)/.test(lines[at - 1] ?? '') && lead ? [lines[at - 1] ?? ''] : []
      const abstract =
        [...decorators, ...inline].some((each) => /abstract|overload|singledispatch/.test(each)) ||
        heads.some((head) => ABSTRACT.test(head) || isOverridden(head, owner, related))
      // A branch that turns down one kind of input, or all kinds not handled above it, is a finished guard.
      const branch =
        BRANCH.test(heads[0] ?? '') &&
        !/^(def|fn|func)\b/.test(heads[0] ?? '') &&
        !/\b(const|let|var) /.test(heads[0] ?? '')
      const guard =
        branch && (FALLBACK.test(heads[0] ?? '') || (message !== '' && !ONLY_THE_MARKER.test(message)))
      const explained =
        /\s|^\(computed/.test(message) && (!UNWRITTEN.test(message) || DELIBERATE.test(message))
      if (abstract || guard || explained) continue
    }
    markers.set(at, { line: at + 1, text: original[at]?.trim() ?? '', owner })
  }
  return { markers: [...markers.values()].sort((a, b) => a.line - b.line), todos }
}
