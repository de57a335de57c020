interface Region {
  start: number
  end: number
  /** Names the region across edits: the item that it is, or for an example, the item that it documents. */
  key: string
}

const COMMENT_OR_LITERAL =
  /\/\/.*|\/\*[^]*?\*\/|\bb?r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\(?:u\{\w+\}|x\w\w|.)|[^'\\])'/gu
const TEST_ITEM =
  /(?:#\[[^\]]*\]\s*)*?#\[\s*(?:cfg\(\s*(?:all\(\s*)?test\b|(?:\w+::)*(?:test|rstest|test_case)\b)[^\]]*\]/
/** Source could silence every assertion by giving one of these names a macro of its own. */
const ASSERTION_SHADOW =
  /(?:#\[[^\]]*\]\s*)*(?=(?:macro_rules!|(?:pub(?:\([^)]*\))?\s+)?use\s[^;]*\bas)\s*(?:r#)?(?:(?:debug_)?assert(?:_eq|_ne)?|panic)\b)/
/** A field or a variant, which ends at its comma. */
const MEMBER = /^\s*(?:pub(?:\([^)]*\))?\s+)?(?!pub\b)\w+\s*[:,(]/
const DOC_BLOCK = /(?:^[ \t]*\/\/[/!][^\n]*\n)+/gm
const EXAMPLE = /^[ \t]*\/\/[/!]\s*```[^]*?\/\/[/!]\s*```[^\n]*\n/gm
const ITEM_NAME = /\b(?:fn|mod|struct|enum|trait|type|const|static|macro_rules!)\s+(?:fn\s+)?\w+/

/** The same text with comments and literals blanked out, so that brackets can be counted. */
const codeOf = (text: string) => text.replace(COMMENT_OR_LITERAL, (match) => ' '.repeat(match.length))

const isInGenerics = (code: string) => code.split('<').length > code.split(/(?<![-=])>/).length

function endOfItem(code: string, from: number): number {
  const isMember = MEMBER.test(code.slice(from, from + 200))
  let depth = 0
  for (let index = from; index < code.length; index++) {
    const char = code.charAt(index)
    if ('{(['.includes(char)) depth++
    else if ('})]'.includes(char)) depth--
    if (depth < 0) return index
    if (isMember && depth === 0 && char === ',' && !isInGenerics(code.slice(from, index))) return index + 1
    if (depth === 0 && (char === '}' || char === ';')) return index + (code[index + 1] === ';' ? 2 : 1)
  }
  return code.length
}

function testItems(text: string): Region[] {
  const code = codeOf(text)
  const regions: Region[] = []
  for (const { 0: attributes, index: start } of code.matchAll(
    new RegExp(`${TEST_ITEM.source}|${ASSERTION_SHADOW.source}`, 'g'),
  )) {
    if (start < (regions.at(-1)?.end ?? 0)) continue
    const end = endOfItem(code, start + attributes.length)
    const item = code.slice(start + attributes.length, end)
    regions.push({ start, end, key: ITEM_NAME.exec(item)?.[0] ?? item.trim() })
  }
  return regions
}

/** Doc comments that hold an example, which cargo runs as a test. */
function documented(text: string): Region[] {
  const code = codeOf(text)
  return [...text.matchAll(DOC_BLOCK)].map(({ 0: block, index: start }) => {
    const end = start + block.length
    const key = /^\s*\/\/!/.test(block) ? 'module' : (ITEM_NAME.exec(code.slice(end, end + 500))?.[0] ?? '')
    return { start, end, key }
  })
}

const examplesIn = (block: string) => (block.match(EXAMPLE) ?? []).join('')
const textOf = (text: string, { start, end }: Region) => text.slice(start, end)

/** The tests inside a Rust source file: `#[cfg(test)]` and `#[test]` items, and the examples in its docs. */
export function rustTests(text: string): string {
  const items = testItems(text).map((region) => `${textOf(text, region)}\n`)
  return [...documented(text).map((region) => examplesIn(textOf(text, region))), ...items].join('')
}

/** The modules that a file declares for tests alone, and that lie in files of their own. */
export const testModules = (text: string): string[] =>
  testItems(text).flatMap((region) => /\bmod\s+(\w+)\s*;$/.exec(textOf(text, region))?.[1] ?? [])

/** Rewrites each of `regions`, given the text of its counterpart at the start. Returns what had no counterpart. */
function rewrite(
  [start, delivered]: [string, string],
  regionsOf: (text: string) => Region[],
  merge: (pinned: string, current: string) => string,
): { text: string; lost: string[] } {
  const pinned = Map.groupBy(regionsOf(start), ({ key }) => key)
  let text = ''
  let position = 0
  for (const region of regionsOf(delivered)) {
    const before = pinned.get(region.key)?.shift()
    text += delivered.slice(position, region.start)
    text += merge(before ? textOf(start, before) : '', textOf(delivered, region))
    position = region.end
  }
  const lost = [...pinned.values()].flat().map((region) => textOf(start, region))
  return { text: text + delivered.slice(position), lost }
}

/** `delivered`, with its tests as they were in `start`. */
export function pinRustTests(start: string, delivered: string): string {
  const docs = rewrite([start, delivered], documented, (pinned, current) => {
    if (examplesIn(pinned) === examplesIn(current)) return current
    return pinned || current.replaceAll(EXAMPLE, '')
  })
  const items = rewrite([start, docs.text], testItems, (pinned) => pinned)
  return items.text + items.lost.map((item) => `\n${item}\n`).join('')
}
