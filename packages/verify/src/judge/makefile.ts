const PROGRAMS = { PYTHON: 'python', NODE: 'node', MAKE: 'make', SHELL: 'sh' }
const VARIABLE = /\$[({](\w+)[)}]/g
/** A recipe starts after a semicolon or on the next line, and goes on past blank lines, comments and conditionals. */
const RULE =
  /^([^\s#=:][^=:\n]*)::?(?!=)([^;#\n]*)(?:;(.*)|#.*)?((?:\n(?:\t.*|#.*|(?:ifn?(?:eq|def)|else|endif)\b.*| *$))*)/gm

const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? []

/** A Makefile, as far as reading it can tell. A variable is filled in with its first value, where that is plain text. */
function parse(source: string) {
  const written = source.replaceAll('\r', '').replaceAll('\\\n', ' ')
  const values = new Map(Object.entries(PROGRAMS))
  const expand = (text: string) => text.replaceAll(VARIABLE, (use, name: string) => values.get(name) ?? use)
  for (const [, name = '', given = ''] of written.matchAll(/^(?:export +)?(\w+)[ \t]*[:?]?=([^#\n]*)/gm)) {
    const value = expand(given).trim()
    if (!values.has(name) && !value.includes('$') && value.length < 1000) values.set(name, value)
  }
  return {
    rules: [...written.matchAll(RULE)].map(([, targets = '', needs = '', first = '', rest = '']) => ({
      targets: wordsOf(expand(targets)),
      needs: wordsOf(expand(needs)),
      recipe: expand(`\t${first}${rest}`).replaceAll(/^(\t[ @+-]*|\S.*)/gm, ''),
    })),
    includes: [...written.matchAll(/^-?include\s+(.+)/gm)].flatMap(([, names = '']) =>
      wordsOf(expand(names)),
    ),
    hasPatterns: /[%$].*:/.test(written),
  }
}

/** Reads a Makefile together with those that it includes. */
export async function readMakefile(source: string, read: (name: string) => Promise<string | undefined>) {
  const seen = new Set<string>()
  for (let text = source; ;) {
    const makefile = parse(text)
    const name = makefile.includes.find((each) => !seen.has(each))
    if (name === undefined) return makefile
    seen.add(name)
    text += `\n${(await read(name)) ?? ''}`
  }
}

/** Whether `goal` is this target of a rule, which may be a pattern such as `%.o`. */
export function isTarget(goal: string, target: string): boolean {
  const [start = '', end] = target.split('%')
  return end === undefined
    ? goal === target
    : start + end !== '' && goal.startsWith(start) && goal.endsWith(end)
}
