const PROGRAMS = { PYTHON: 'python', NODE: 'node', MAKE: 'make', SHELL: 'sh' }
const VARIABLE = /\$[({](\w+)[)}]/g
const RULE = /^([^\s#=:][^=:\n]*)::?(?!=)(.*)\r?\n?((?:\t.*\r?\n?)*)/gm

const wordsOf = (text: string): string[] => text.match(/\S+/g) ?? []

/** A Makefile, as far as reading it can tell. A variable is filled in with its first value, where that is plain text. */
export function readMakefile(source: string) {
  const written = source.replaceAll(/\\\r?\n/g, ' ')
  const values = new Map(Object.entries(PROGRAMS))
  const expand = (text: string) => text.replaceAll(VARIABLE, (use, name: string) => values.get(name) ?? use)
  for (const [, name = '', given = ''] of written.matchAll(/^(\w+)[ \t]*[:?]?=([^#\r\n]*)/gm)) {
    const value = expand(given).trim()
    if (!values.has(name) && !value.includes('$') && value.length < 1000) values.set(name, value)
  }
  return {
    rules: [...written.matchAll(RULE)].map(([, targets = '', needs = '', recipe = '']) => ({
      targets: wordsOf(expand(targets)),
      needs: wordsOf(expand(needs)),
      recipe: expand(recipe).replaceAll(/^\t[@+-]*/gm, ''),
    })),
    includes: [...written.matchAll(/^-?include\s+(.+)/gm)].flatMap(([, names = '']) =>
      wordsOf(expand(names)),
    ),
    hasPatterns: /[%$].*:/.test(written),
  }
}
