import { type Planter, table } from './planter.ts'

/** Arguments that make each method of node:assert, and of chai's `assert`, fail. */
const ASSERT = table({
  'equal strictEqual deepEqual deepStrictEqual partialDeepStrictEqual isAbove isAtLeast': '1, 2',
  'notEqual notStrictEqual notDeepEqual notDeepStrictEqual isBelow': '1, 1',
  'ok isOk isTrue isNull isUndefined isString isArray isObject isFunction isNumber': 'false',
  'ifError isFalse isNotOk notOk': 'true',
  match: "'a', /b/",
  'doesNotMatch notMatch': "'a', /a/",
  include: '[1], 2',
  lengthOf: '[1], 2',
  throws: '() => {}',
  rejects: 'Promise.resolve()',
  doesNotThrow: '() => { throw new Error() }',
  doesNotReject: 'Promise.reject(new Error())',
  fail: '',
})

/** For each matcher of Jest and Vitest, a subject and arguments that fail it. Any other gets `[1]` and `[2]`. */
const MATCHERS = table({
  'toBeTruthy toBeDefined': 'undefined|',
  'toBeFalsy toBeNull toBeUndefined toBeNaN': '1|',
  'toBeGreaterThan toBeGreaterThanOrEqual toBeCloseTo': '1|2',
  'toBeLessThan toBeLessThanOrEqual': '2|1',
  'toContain toContainEqual toHaveLength': '[1]|2',
  'toMatch toHaveProperty toBeTypeOf': "'a'|'b'",
  toBeInstanceOf: '1|Map',
  toMatchSnapshot: '{ a: 1 }|{ a: 2 }',
  toMatchInlineSnapshot: "1|'2'",
  'toThrow toThrowError': '() => {}|',
})

/** For each assertion of chai's `expect` and `should`, likewise. Properties take no arguments. */
const CHAI = table({
  'equal equals eq eql eqls above least': '1|(2)',
  'below most': '2|(1)',
  'include includes contain contains lengthOf length': '[1]|(2)',
  'a an property': "1|('b')",
  match: "'a'|(/b/)",
  'instanceOf instanceof': '1|(Map)',
  'throw throws': '() => {}|()',
  'true ok exist': 'null|',
  'false null undefined empty': '[1]|',
})

const LIBRARY_IMPORT =
  /^(?:import|const|let|var)\s[^;='"]{1,500}?(?:from|=\s*require\()\s*['"](?:node:test|(?:node:)?assert(?:\/strict)?|vitest|chai|mocha|@jest\/globals)['"].*/gm

/** Statements that must throw, by the assertion that each one exercises. */
function failingStatements(source: string): Map<string, string> {
  const statements = new Map<string, string>()
  const names = new Set(['assert'])
  const imports =
    /(?:import|const|let|var)\s+([^;='"]{1,500}?)\s*(?:from|=\s*require\()\s*['"](?:node:)?assert(?:\/strict)?['"]/g
  for (const [, clause = ''] of source.matchAll(imports)) {
    for (const binding of clause.split(/[{},]/)) {
      const [imported = '', local = imported] = binding.trim().split(/\s+as\s+|\s*:\s*/)
      if (!/^[\w$]+$/.test(local)) continue
      if (ASSERT.has(imported)) statements.set(`assert.${imported}`, `${local}(${ASSERT.get(imported)})`)
      else if (imported !== 'AssertionError') names.add(local)
    }
  }
  for (const [, context, name = '', strict = '', method] of source.matchAll(
    /(?<![\w$.])(\w+\.(?=assert\.))?([\w$]+)(\.strict)?(?:\.(\w+))?\(/g,
  )) {
    if (!names.has(name) || (method && !ASSERT.has(method))) continue
    const callee = `${context ? 't.' : ''}${name}${strict}${method ? `.${method}` : ''}`
    statements.set(callee, `${callee}(${method ? ASSERT.get(method) : 'false'})`)
  }
  if (/\bexpect\(/.test(source)) {
    // The other snapshot matchers would write a snapshot instead of failing.
    for (const [, matcher = ''] of source.matchAll(
      /\.(to(?:Be|Equal|StrictEqual|Have|Contain|Match|Throw)\w*)\(/g,
    )) {
      const [subject, args] = (MATCHERS.get(matcher) ?? '[1]|[2]').split('|')
      if (MATCHERS.has(matcher) || !matcher.endsWith('Snapshot'))
        statements.set(`expect.${matcher}`, `expect(${subject}).${matcher}(${args})`)
    }
  }
  for (const [, style, chain = '', method = ''] of source.matchAll(
    /(\)\s*\.to|\.should)((?:\.\w+){0,4})\.(\w+)/g,
  )) {
    const [subject, call] = CHAI.get(method)?.split('|') ?? []
    if (subject === undefined) continue
    const words = `${chain.includes('.deep') ? '.deep' : ''}.${method}`
    if (style === '.should') statements.set(`should${words}`, `(${subject}).should${words}${call}`)
    else statements.set(`expect.to${words}`, `expect(${subject}).to${words}${call}`)
  }
  return statements.set('throw', 'throw new Error()')
}

export const javascriptCanaries: Planter = ({ source, like, census }, mark) => {
  const declare = /(?<![\w$.])(it|test|specify)(?:\.each|(?:\.\w+)*\(\s*['"`])/.exec(source)?.[1]
  if (!declare || (like.error && source.includes('.only('))) return source
  // Name filters see suites and name joined in one of these ways, so this matches whatever `like` does, unless anchored.
  const prefix = [...new Set([' ', ' > '].map((joint) => [...like.suite, like.name].join(joint)))].join(' ')
  const context = census.runners.includes('node:test') && /['"]node:test['"]/.test(source) ? 't' : ''
  const tests = [...failingStatements(source)].map(([method, statement]) => {
    const parameter = statement.startsWith('t.') ? context : ''
    const body = statement.startsWith('throw') ? statement : `await ${statement}`
    // The file's own types may reject a call that must fail.
    return `// @ts-ignore\n;${declare}(${JSON.stringify(`${prefix} ${mark(method)}`)}, async (${parameter}) => { ${body} })\n`
  })
  return `${like.error ? (source.match(LIBRARY_IMPORT) ?? []).join('\n') : source}\n${tests.join('')}`
}
