import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { afterAll, describe, expect, it } from 'vitest'
import { countTests, nameOf } from '../../src/census/index.ts'
import { addReport } from '../../src/census/reports/index.ts'
import { nodeTest } from './projects.ts'
import { runCheck } from './room.ts'

const folder = mkdtempSync(join(tmpdir(), 'reports-'))
afterAll(() => rmSync(folder, { recursive: true }))

function read(content) {
  writeFileSync(join(folder, 'report'), content)
  const room = {
    cwd: '/project',
    scratch: '/scratch',
    mask: (text) => text.replaceAll('hunter2', '***'),
    locate: async () => join(folder, 'report'),
  }
  return addReport({ runners: [], tests: [], gaps: [] }, room, 'report')
}

const escaped = (text) => text.replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`)
const FORMATS = {
  JUnit: (tests) =>
    `<?xml version="1.0"?>\n<testsuites>\n<testsuite name="run">\n${tests
      .map(
        ([name, outcome]) =>
          `<testcase classname="db" name="${escaped(name)}">${{ failed: '<failure>no</failure>', skipped: '<skipped/>' }[outcome] ?? ''}</testcase>\n`,
      )
      .join('')}</testsuite>\n</testsuites>`,
  TAP: (tests) =>
    `TAP version 14\n# Subtest: db\n${tests
      .map(
        ([name, outcome], index) =>
          `    ${outcome === 'failed' ? 'not ok' : 'ok'} ${index + 1} - ${name.replace(/[\\#]/g, '\\$&')}${outcome === 'skipped' ? ' # SKIP' : ''}\n`,
      )
      .join('')}    1..${tests.length}\nok 1 - db\n1..1`,
}
const someTests = fc.array(
  fc.tuple(
    fc.array(fc.constantFrom(...Array.from('az<&"#\\ é回😀'))).map((parts) => `a${parts.join('')}z`),
    fc.constantFrom('passed', 'failed', 'skipped'),
  ),
  { minLength: 1 },
)

describe.each(Object.entries(FORMATS))('a %s report', (_, write) => {
  it('gives back the tests that were written, with or without a BOM, CRLF and trailing spaces', async () => {
    const property = fc.asyncProperty(someTests, async (tests) => {
      const census = await read(write(tests))
      const found = census.tests.flatMap((test) =>
        ['passed', 'failed', 'skipped'].flatMap((outcome) =>
          Array(test[outcome]).fill(`${nameOf(test)} ${outcome}`),
        ),
      )
      expect([found.map(String).sort(), census.gaps]).toEqual([
        tests.map(([name, outcome]) => `db > ${name} ${outcome}`).sort(),
        [],
      ])
      expect(await read(`\uFEFF${write(tests).replaceAll('\n', ' \r\n')}`)).toEqual(census)
    })
    await fc.assert(property, { seed: 1 })
  })

  it('is incomplete wherever it is cut', async () => {
    const property = fc.asyncProperty(someTests, fc.nat(), async (tests, cut) => {
      const bytes = Buffer.from(write(tests))
      expect((await read(bytes.subarray(0, cut % bytes.length))).gaps).toHaveLength(1)
    })
    await fc.assert(property, { seed: 2 })
  })

  it('is read without a crash whatever is spliced into it', async () => {
    const junk = fc.oneof(
      fc.uint8Array(),
      fc
        .constantFrom(
          '\nBail out!\n',
          '\n  ---\n  a: [\n',
          '\n1..0\n',
          '<![CDATA[',
          '<testcase file="file:///%">',
          '\n        ok\n',
        )
        .map((text) => Buffer.from(text)),
    )
    const property = fc.asyncProperty(someTests, fc.nat(), junk, async (tests, at, inserted) => {
      const bytes = Buffer.from(write(tests))
      const { tests: found, gaps } = await read(
        Buffer.concat([bytes.subarray(0, at % bytes.length), inserted, bytes.subarray(at % bytes.length)]),
      )
      expect(found.length + gaps.length).toBeGreaterThan(0)
    })
    await fc.assert(property, { seed: 3, numRuns: 400 })
  })

  it('is read whole at 60,000 tests', async () => {
    const census = await read(
      write(
        Array.from({ length: 60_000 }, (_, index) => [
          `回归 ${index}`,
          index === 59_999 ? 'failed' : 'passed',
        ]),
      ),
    )
    expect(countTests(census)).toEqual({ total: 60_000, passed: 59_999, failed: 1, skipped: 0 })
    expect(census.tests.every(({ name }) => name.startsWith('回归 '))).toBe(true)
  })

  it('keeps secrets and absolute paths out of names', async () => {
    expect((await read(write([['reads /project/a with hunter2', 'passed']]))).tests[0].name).toBe(
      'reads a with ***',
    )
  })
})

describe("a criterion's report", () => {
  it.each(['junit', 'tap'])('is understood as node:test writes it in %s', async (reporter) => {
    const { stdout } = await runCheck(nodeTest.files, `node --test --test-reporter=${reporter}`)
    const census = await read(stdout)
    expect([countTests(census), census.gaps]).toEqual([{ total: 3, passed: 1, failed: 1, skipped: 1 }, []])
  })

  it.each([
    ['', 'it is empty'],
    ['<html></html>', 'it holds no testsuite'],
    ['All tests passed', 'it has no plan'],
    ['1..3\nok 1\nok 2\n', 'it planned 3 tests and ran 2'],
    ['1..1\nBail out! no database\n', 'it bailed out'],
    [Buffer.from('\uFEFF1..1\nok 1\n', 'utf16le'), 'it is not UTF-8 text'],
    ['<!DOCTYPE a [<!ENTITY x SYSTEM "file:///nowhere">]><testsuite>&x;</testsuite>', 'undefined entity'],
  ])('says what is wrong with %j', async (content, why) => {
    expect((await read(content)).gaps).toEqual([expect.stringContaining(why)])
  })

  it.each([
    ['true', 'The check did not write its report, out.tap.'],
    ['mkfifo out.tap', expect.stringMatching(/it is not a file|did not write/)],
  ])('does not count from before the check, or as a pipe: %s', async (command, gap) => {
    const { census } = await runCheck({ 'out.tap': '1..1\nok 1 - stale\n' }, command, { report: 'out.tap' })
    expect([census.tests, census.gaps]).toEqual([[], [gap]])
  })
})
