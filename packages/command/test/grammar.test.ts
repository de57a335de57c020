import * as fc from 'fast-check'
import { LongLoopError } from 'longloop/util'
import { describe, expect, test } from 'vitest'
import { readCriterion } from '../src/grammar/criterion.ts'
import { helpText, parseArgv, parseLine } from '../src/grammar/index.ts'
import { COMMANDS, FLAGS } from '../src/grammar/table.ts'

const flat = ({ flags, ...rest }) => ({
  ...rest,
  ...(flags.length > 0 && { flags: flags.map(({ name, value }) => `${name}=${value}`) }),
})

describe('a /run line', () => {
  test.each([
    ['', { command: 'help' }],
    [' status', { command: 'status' }],
    ['status R-k3x9m2qa', { command: 'status', id: 'R-k3x9m2qa' }],
    ['restore R-k3x9m2qa best', { command: 'restore', id: 'R-k3x9m2qa', text: 'best' }],
    ["stop it's the wrong branch", { command: 'stop', text: "it's the wrong branch" }],
    ['answer R-2 is right', { command: 'answer', text: 'R-2 is right' }],
    ['Fix login', { command: 'start', text: 'Fix login' }],
    ['audit the logging', { command: 'start', text: 'audit the logging' }],
    ['start status page', { command: 'start', text: 'status page' }],
    ['resume --help', { command: 'help', text: 'resume' }],
    ['"add a --verbose flag" --yes', { command: 'start', text: 'add a --verbose flag', flags: ['yes='] }],
    ['make `jest --ci now` pass', { command: 'start', text: 'make `jest --ci now` pass' }],
    ['"Save" must say "Saved"', { command: 'start', text: '"Save" must say "Saved"' }],
    ['fix it -- today', { command: 'start', text: 'fix it -- today' }],
    ['--yes -- add --json output', { command: 'start', text: 'add --json output', flags: ['yes='] }],
    ['a 5" disk --check "npm test"', { command: 'start', text: 'a 5" disk', flags: ['check=npm test'] }],
    [
      "--rounds=3 --check 'a \"b\"' it's",
      { command: 'start', text: "it's", flags: ['rounds=3', 'check=a "b"'] },
    ],
    ['x --check "grep \\"\\d\\" f"', { command: 'start', text: 'x', flags: ['check=grep "\\d" f'] }],
    ['修复登录　--check “npm test”', { command: 'start', text: '修复登录', flags: ['check=npm test'] }],
    ['x\r\n--freeze C:\\a\r\n', { command: 'start', text: 'x', flags: ['freeze=C:\\a'] }],
  ])('reads %j', (line, request) => {
    expect(flat(parseLine(line))).toEqual(request)
  })

  test('keeps an objective byte for byte', () => {
    const objective = "it's (2) $(touch x);  `y`\n\t${{ a.b }} \\n 回归😀"
    expect(flat(parseLine(` start ${objective} --check "tsc --noEmit | tee log"`))).toEqual({
      command: 'start',
      text: objective,
      flags: ['check=tsc --noEmit | tee log'],
    })
  })

  test.each([
    ['x --rouns 3', '--rouns is not a flag of start. Did you mean --rounds?'],
    ['add a --verbose flag', 'put the text in quotes'],
    ['x --check npm test', '"test" belongs to no flag'],
    ['x --check "npm test', 'The quote in --check'],
    ['x --check ""', '--check must not be blank'],
    ['x --check --yes', '--check needs a value'],
    ['x --yes=no', '--yes takes no value'],
    ['x --rounds 1 --rounds 2', '--rounds is given twice'],
    ['x --json', '--json is not a flag'],
    ['x --constructor', '--constructor is not a flag'],
    ['list all users', '/run start list'],
    ['answer', 'answer needs TEXT'],
    ['doctor', 'longloop doctor'],
    ['help nothing', '"nothing" is not a command'],
  ])('refuses %j', (line, message) => {
    expect(() => parseLine(line)).toThrow(message)
  })

  test('is refused past 1 MB', () => {
    expect(() => parseLine('x'.repeat(2 ** 20 + 1))).toThrow('1 MB')
  })
})

describe('the arguments of longloop', () => {
  test.each([
    [[], { command: 'help' }],
    [['--version'], { command: 'version' }],
    [['run', '-h'], { command: 'help', text: 'start' }],
    [['--json', 'status'], { command: 'status', flags: ['json='] }],
    [['run', 'fix', 'it', '-y'], { command: 'start', text: 'fix it', flags: ['yes='] }],
    [['run', '--', '--json is broken'], { command: 'start', text: '--json is broken' }],
    [['run', '- first\n- second'], { command: 'start', text: '- first\n- second' }],
    [['run', '--force is ignored'], { command: 'start', text: '--force is ignored' }],
    [['run', 'x', '--rounds', '-1'], { command: 'start', text: 'x', flags: ['rounds=-1'] }],
    [['diff', 'R-k3x9m2qa', '2'], { command: 'diff', id: 'R-k3x9m2qa', text: '2' }],
  ])('reads %j', (argv, request) => {
    expect(flat(parseArgv(argv))).toEqual(request)
  })

  test.each([
    [['stauts'], 'Did you mean status?'],
    [['run', 'x', '--check', '--yes'], '--check needs a value'],
    [['run', 'x', '--check', 'npm', 'test'], '"test" belongs to no flag'],
    [['run', 'x', '-q'], '-q is not a flag of run'],
    [['status', '--rounds', '3'], '--rounds is not a flag of status'],
  ])('refuses %j', (argv, message) => {
    expect(() => parseArgv(argv)).toThrow(message)
  })
})

test.each([
  ['It reads well', {}],
  ['It reads well | make', { check: 'make' }],
  ['It reads well | a | grep -c x | exit 1', { check: 'a | grep -c x', expect: { exit: 1 } }],
  ['It reads well | a | tee log', { check: 'a | tee log' }],
  ['It reads well | a || exit 1', { check: 'a || exit 1' }],
  ['It reads well | a | file -', { check: 'a | file -' }],
  ['It reads well | a | stdout /ok|fine/', { check: 'a', expect: { stdout: 'ok|fine' } }],
  ['It reads well | make report | file out.html', { check: 'make report', expect: { file: 'out.html' } }],
  ['It reads well｜make｜退出码 2', { check: 'make', expect: { exit: 2 } }],
  [
    'It reads well | a | file b | stdout /c|d/ | exit 2',
    { check: 'a', expect: { exit: 2, file: 'b', stdout: 'c|d' } },
  ],
  ['It reads well | make | 文件 报告.html', { check: 'make', expect: { file: '报告.html' } }],
])('--accept reads %j', (spec, rest) => {
  expect(readCriterion(spec, '--accept')).toEqual({ statement: 'It reads well', ...rest })
})

test('help describes every flag under some command', () => {
  const pages = Object.keys(COMMANDS).map((name) => helpText('terminal', name))
  const missing = Object.keys(FLAGS).filter((flag) => !pages.some((page) => page.includes(`--${flag} `)))
  expect(missing).toEqual(['help'])
})

describe('with seeded random input', () => {
  const settings = { seed: 20_270_102, numRuns: 2000 }
  const anyText = fc.string({ unit: 'grapheme', maxLength: 12 })
  const piece = fc.oneof(
    fc.constantFrom(...Object.keys(COMMANDS), ...Object.keys(FLAGS).map((flag) => `--${flag}`)),
    fc.constantFrom('"', "'", '`', '“', '”', '\\', '--', '-', '=', '|', ' ', ' ', '\n', 'R-1', '__proto__'),
    anyText,
  )

  test('any input gives a request or a clear refusal', async () => {
    const outcome = (parse) => {
      try {
        return parse().command in COMMANDS
      } catch (error) {
        return error instanceof LongLoopError && error.code === 'bad-input' && error.message.isWellFormed()
      }
    }
    await fc.assert(
      fc.property(fc.array(piece), fc.constantFrom('', ' '), (pieces, gap) => {
        expect(outcome(() => parseLine(pieces.join(gap)))).toBe(true)
        expect(outcome(() => parseArgv(['run', ...pieces]))).toBe(true)
      }),
      settings,
    )
  })

  test('a line and the same arguments in a shell give one request', async () => {
    const filled = fc.array(piece, { minLength: 1 }).map((pieces) => `x${pieces.join('')}`)
    const quoted = (text) => `"${text.replaceAll(/["\\]/g, '\\$&')}"`
    await fc.assert(
      fc.property(filled, fc.array(filled), (objective, checks) => {
        const line = ['start', quoted(objective), ...checks.map((check) => `--check ${quoted(check)}`)]
        const request = parseLine(line.join(' '))
        expect(request).toEqual(
          parseArgv(['run', objective, ...checks.flatMap((check) => ['--check', check])]),
        )
        expect([request.text, ...request.flags.map(({ value }) => value)]).toEqual([objective, ...checks])
      }),
      settings,
    )
  })

  test('unquoted prose with no flag in it is never altered', async () => {
    const prose = fc.array(piece).map((pieces) => `A${pieces.join('')}z`)
    await fc.assert(
      fc.property(prose, (objective) => {
        fc.pre(!/\s--[a-z]/i.test(objective))
        expect(parseLine(`start ${objective}`).text).toBe(objective)
      }),
      settings,
    )
  })
})
