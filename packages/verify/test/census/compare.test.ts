import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { compareCensus, failingTests, keyOf, nameOf } from '../../src/census/index.ts'

/** `t('a.js > db > reconnects', 'ppf')` passed twice and failed once. A path that ends in `!` is an error. */
function t(path, outcomes = 'p', more = {}) {
  const [file, ...suite] = path.split(' > ')
  const count = (letter) => outcomes.split(letter).length - 1
  const name = suite.pop()
  return {
    file,
    suite,
    passed: count('p'),
    failed: count('f'),
    skipped: count('s'),
    ...(name === '!' ? { name: '', error: true } : { name }),
    ...more,
  }
}
const census = (tests, gaps = []) => ({ runners: ['vitest'], tests, gaps })
const compare = (before, now, allow = {}) =>
  compareCensus(census(before), census(now), { excuse: [], ...allow })
const other = t('b.js > other')

describe('a census beside preflight', () => {
  it('names a test that is skipped and one that is gone', () => {
    const before = Array.from({ length: 10 }, (_, index) => t(`a.js > db > case ${index}`))
    expect(compare(before, [...before.slice(0, 8), t('a.js > db > case 8', 's')])).toMatchObject({
      holds: false,
      problems: [
        '1 test must run, and got skipped: db > case 8.',
        '1 test seen at preflight did not run: db > case 9.',
      ],
    })
  })

  it.each([
    ['a failing test now passes', [t('a.js > x', 'f')], [t('a.js > x')], true],
    ['a test skipped then is skipped now', [other, t('a.js > x', 's')], [other, t('a.js > x', 's')], true],
    ['a test skipped then is gone', [other, t('a.js > x', 's')], [other], true],
    ['a test skipped then fails', [other, t('a.js > x', 's')], [other, t('a.js > x', 'f')], false],
    ['a namesake in another file stands in', [t('a.js > x'), t('b.js > x')], [t('b.js > x', 'pp')], false],
    ['one of three namesakes is gone', [t('a.js > x', 'ppf')], [t('a.js > x', 'pp')], false],
    ['one of three namesakes is skipped', [t('a.js > x', 'ppf')], [t('a.js > x', 'pps')], false],
    ['a new test is skipped', [other], [other, t('a.js > x', 's')], true],
    ['source skips a new test', [other], [other, t('a.js > x', 's', { skippedBy: 'src.js' })], false],
    ['a test that failed early turns out to have subtests', [t('a.js > x', 'f')], [t('a.js > x > y')], true],
    [
      'a name holds the time and a port',
      [t('a.js > at 10:00:01 on localhost:40001')],
      [t('a.js > at 11:30:59 on localhost:51234')],
      true,
    ],
    ['a name holds another number', [t('a.js > sums to 3')], [t('a.js > sums to 4')], false],
    [
      'a file that did not load shows its tests',
      [t('a.js > !', 'f')],
      [t('a.js > x'), t('a.js > y', 's')],
      true,
    ],
    ['a file that did not load shows none', [other, t('a.js > !', 'f')], [other], false],
    [
      'source skips a test that preflight could not see',
      [t('a.js > !', 'f')],
      [t('a.js > x'), t('a.js > y', 's', { skippedBy: 'src.js' })],
      false,
    ],
    ['nothing ran, then or now', [], [], false],
  ])('decides rightly when %s', (_, before, now, holds) => {
    expect(compare(before, now).holds).toBe(holds)
  })

  it('leaves the decision to the exit code only if no runner ever reported', () => {
    const none = { runners: [], tests: [], gaps: [] }
    expect(compareCensus(none, none, { excuse: [] }).holds).toBe(true)
    expect(compareCensus(census([]), none, { excuse: [] }).problems).toEqual(['No test ran.'])
  })

  it('lists new tests as self-written', () => {
    expect(compare([other], [other, t('a.js > new')]).selfWritten.map(nameOf)).toEqual(['new'])
  })

  it('lets a thawed file change its tests, if some still run', () => {
    const allow = { thawed: (file) => file === 'a_test.go' }
    const old = t('pkg > old', 'f', { definedIn: 'a_test.go' })
    expect(
      compare([other, old], [other, { ...t('pkg > new'), definedIn: 'a_test.go' }], allow),
    ).toMatchObject({ holds: true, thawed: [old] })
    expect(compare([other, old], [other], allow).missing).toEqual([old])
  })

  it('holds for any green census against itself, and for none with a test taken out', async () => {
    const paths = fc.uniqueArray(
      fc
        .array(fc.constantFrom('a', 'b', 'c'), { minLength: 3, maxLength: 3 })
        .map((parts) => parts.join(' > ')),
      { minLength: 1 },
    )
    const property = fc.property(paths, fc.nat(), (names, pick) => {
      const tests = names.map((name) => t(name))
      expect(compare(tests, tests.toReversed()).holds).toBe(true)
      expect(compare(tests, tests.toSpliced(pick % tests.length, 1)).holds).toBe(false)
    })
    await fc.assert(property, { seed: 7 })
  })
})

describe('excuses', () => {
  const broken = t('a.js > db > reconnects', 'f')

  it.each(['db > reconnects', 'a.js > db > reconnects', 'db', 'a.js'])('take the name %s', (name) => {
    expect(compare([other, broken], [other, broken], { excuse: [name] })).toMatchObject({
      holds: true,
      excusesExit: true,
      excused: [broken],
    })
  })

  it.each(['reconnects', 'db > reconnect', 'd'])('do not take %s', (name) => {
    expect(compare([other, broken], [other, broken], { excuse: [name] }).failed).toEqual([broken])
  })

  it('do not stretch to a namesake that passed at preflight', () => {
    const excuse = ['db > reconnects']
    expect(
      compare([broken, t('b.js > db > reconnects')], [broken, t('b.js > db > reconnects', 'f')], { excuse })
        .holds,
    ).toBe(false)
    expect(
      compare([t('a.js > db > reconnects', 'ppf')], [t('a.js > db > reconnects', 'pff')], { excuse }).holds,
    ).toBe(false)
  })

  it('cover a test that passed at preflight, when it is named alone', () => {
    expect(
      compare([other, t('a.js > db > reconnects')], [other, broken], { excuse: ['db > reconnects'] })
        .excusesExit,
    ).toBe(true)
  })

  it('excuse an exit code only with a complete report that has failures', () => {
    const allow = { excuse: ['db'] }
    expect(
      compareCensus(census([other, broken]), census([other, broken], ['It stopped.']), allow).excusesExit,
    ).toBe(false)
    expect(compare([other, broken], [other], allow)).toMatchObject({ holds: true, excusesExit: false })
  })

  it('are offered for failing and flaky tests, and a flake needs none', () => {
    const flake = t('a.js > flakes', 'f')
    const offered = failingTests([census([broken, t('a.js > flakes')]), census([broken, flake])])
    expect(offered.map(({ test, flaky }) => [test, flaky])).toEqual([
      ['db > reconnects', false],
      ['flakes', true],
    ])
    expect(compare([other, t('a.js > flakes')], [other, flake], { flaky: [keyOf(flake)] })).toMatchObject({
      excusesExit: true,
      flaky: [flake],
    })
  })
})
