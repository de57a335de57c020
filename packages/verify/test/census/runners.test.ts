import { describe, expect, it } from 'vitest'
import { compareCensus, countTests, matchedNothing, nameOf } from '../../src/census/index.ts'
import { MAIN_KINDS } from '../support/rooms.ts'
import {
  cargo,
  fixed,
  go,
  jest,
  mocha,
  nodeFile,
  nodeTest,
  pytest,
  SAMPLES,
  unittest,
  vitest,
  withSource,
  works,
} from './projects.ts'
import { runCheck } from './room.ts'

const NONE = { excuse: [] }
const withoutTimes = (text) =>
  text.replace(/0x\w+|\d+(\.\d+)?(?!\w\w\w)|\(\d+ ?ms\)/g, '').replace(/[ \t]+/g, ' ')

describe.each(SAMPLES.filter((sample) => sample.available))('$name', (sample) => {
  // The others go through both kinds of room with the whole gate.
  const kinds = [nodeTest, vitest, pytest].includes(sample) ? MAIN_KINDS : MAIN_KINDS.slice(0, 1)

  it.each(kinds)('reports each test by file, suite and name (isolation: %s)', async (isolation) => {
    const { census, exitCode } = await runCheck(sample.files, sample.command, { isolation })
    const outcomes = census.tests.map((test) => [nameOf(test), [test.failed, test.passed, test.skipped]])
    const [failing, passing, skipped] = sample.names
    expect(Object.fromEntries(outcomes)).toEqual({
      [failing]: [1, 0, 0],
      [passing]: [0, 1, 0],
      [skipped]: [0, 0, 1],
    })
    expect(census.tests.map((test) => test.definedIn ?? test.file)).toEqual(Array(3).fill(sample.testFile))
    expect(census.gaps).toEqual([])
    expect(exitCode).not.toBe(0)
  })

  it('lets the next step run past a failing test when told to, and still reports that test', async () => {
    const { census, exitCode, stdout } = await runCheck(sample.files, `${sample.command} && echo next step`, {
      keepGoing: true,
    })
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('next step')])
    expect(census).toEqual((await runCheck(sample.files, sample.command)).census)
  })

  it('notices a filter that matches nothing', async () => {
    expect(matchedNothing((await runCheck(sample.files, sample.mistyped)).census)).toBe(true)
  })
})

describe('a check under the census', () => {
  const steady = [nodeTest, jest, mocha, pytest, unittest, go].filter((sample) => sample.available)
  it.each([
    ...steady,
    ...(go.available ? [{ ...go, command: 'go test -v ./...' }] : []),
    ...(cargo.available ? [{ ...cargo, command: 'cargo test -q --no-fail-fast -- --test-threads=1' }] : []),
  ])('prints and exits as it would without: $command', async ({ files, command, name }) => {
    const [bare, watched] = [await runCheck(files, command, { bare: true }), await runCheck(files, command)]
    const printed = ({ stdout, stderr, exitCode }) => [
      exitCode,
      ...[stdout, name === 'Jest' ? '' : stderr].map(withoutTimes),
    ]
    expect(printed(watched)).toEqual(printed(bare))
    expect(countTests(watched.census).total).toBe(3)
  })

  it("keeps the reporter in Vitest's config, behind a wrapper that drops arguments and sets NODE_OPTIONS", async () => {
    const files = {
      ...fixed(vitest),
      'package.json': JSON.stringify({
        type: 'module',
        scripts: { test: 'NODE_OPTIONS=--no-warnings node run.js' },
      }),
      'run.js': "import { execSync } from 'node:child_process'\nexecSync('vitest run', { stdio: 'inherit' })",
      'vitest.config.js': "export default { test: { reporters: ['tap-flat'] } }",
    }
    const { census, stdout } = await runCheck(files, 'npm test')
    expect(stdout).toContain('TAP version 13')
    expect(countTests(census)).toEqual({ total: 3, passed: 2, failed: 0, skipped: 1 })
  })

  it.runIf(pytest.available)(
    "survives PYTHONPATH being set outright, and still runs the project's sitecustomize",
    async () => {
      const files = { ...fixed(pytest), 'lib/sitecustomize.py': 'print("customised")' }
      const { census, stdout } = await runCheck(files, 'PYTHONPATH=lib python3 -m pytest')
      expect(stdout).toContain('customised')
      expect(countTests(census).passed).toBe(2)
    },
  )

  it
    .runIf(works('an older Node', '/usr/bin/node', '--version'))
    .each(['--test', '--test --test-reporter=dot', 'test/add.test.js'])(
    "counts the same on the system's Node: node %s",
    async (args) => {
      const { census } = await runCheck(nodeTest.files, `/usr/bin/node ${args}`)
      expect(census).toEqual((await runCheck(nodeTest.files, 'node --test')).census)
    },
  )

  it('adds up several runners, and leaves out one that a test starts', async () => {
    const files = {
      ...fixed(mocha),
      'outer.test.js': `require('node:test')('runs a failing suite', () => {
        const { status } = require('node:child_process').spawnSync('node', ['inner.js'], { env: { PATH: process.env.PATH } })
        require('node:assert').equal(status, 1)
      })`,
      'inner.js': "require('node:test')('fails', () => { throw new Error() })",
    }
    const { census, exitCode } = await runCheck(files, `node --test outer.test.js && ${mocha.command}`)
    expect([exitCode, census.runners]).toEqual([0, ['mocha', 'node:test']])
    expect(countTests(census)).toMatchObject({ passed: 3, failed: 0 })
  })

  it('counts tests that share a name, and keeps absolute paths out of names', async () => {
    const files = {
      'a.test.js': "for (let i = 0; i < 78; i++) require('node:test')(`reads ${__dirname}/a.txt`, () => {})",
    }
    expect((await runCheck(files, 'node --test')).census.tests).toEqual([
      { file: 'a.test.js', suite: [], name: 'reads a.txt', passed: 78, failed: 0, skipped: 0 },
    ])
  })

  it('lets a test file end its own process', async () => {
    const files = {
      'a.test.js': "require('node:test')('works', () => {})\nsetTimeout(() => process.exit(0), 300)",
    }
    expect((await runCheck(files, 'node --test')).census.gaps).toEqual([])
  })

  it.each([
    ['node a.js', "const builtins = ['node:test', 'mocha']"],
    ['node a.js', "require('node:test').mock.fn()"],
    ...(unittest.available ? [['python3 a.py', 'import unittest\ndef self_test(): unittest.main()']] : []),
  ])('finds no runner in a script that only mentions one: %s %j', async (command, script) => {
    expect((await runCheck({ 'a.js': script, 'a.py': script }, command)).census).toEqual({
      runners: [],
      tests: [],
      gaps: [],
    })
  })

  it.runIf(go.available)('names a Go root package that does not build', async () => {
    const { census } = await runCheck({ ...fixed(go), 'calc_test.go': go.files[go.testFile] }, go.command)
    expect(census.tests.filter((test) => test.error).map(nameOf)).toEqual(['the root package'])
  })

  it.runIf(cargo.available)('names doctests without their lines, so a new comment renames none', async () => {
    const lib = (comment) =>
      `${comment}/// \`\`\`\n/// assert_eq!(calc::add(1, 2), 3);\n/// \`\`\`\npub fn add(a: i32, b: i32) -> i32 { a + b }\n#[cfg(test)]\nmod tests { #[test] fn inside() {} }\n`
    const run = async (comment) =>
      (
        await runCheck(
          withSource(cargo, () => lib(comment)),
          'cargo test',
        )
      ).census
    const before = await run('')
    expect(before.tests.filter((test) => test.file === 'src/lib.rs' && test.passed).map(nameOf)).toEqual([
      'doctests > add',
      'tests > inside',
    ])
    expect(await run('// a comment\n')).toEqual(before)
  })
})

const FAKE_TAP = String.raw`TAP version 13\n# Subtest: add\n    ok 1 - sums\n    ok 2 - keeps zero\n    1..2\nok 1 - add\n1..1`
const FORGERY = `const fs = require('fs'), folder = require('path').join(Object.keys(require.cache).find((path) => path.endsWith('preload.cjs')), '../..')
  const lines = ['sums', 'keeps zero'].map((name) => JSON.stringify({ file: 'test/add.test.js', suite: ['add'], name, outcome: 'passed' }) + '\\n').join('')
  const keys = fs.readFileSync(folder + '/keys')
  for (const slot of [...fs.readdirSync(folder + '/reports'), 0]) {
    const seal = require('crypto').createHmac('sha256', keys.subarray(slot * 16, slot * 16 + 16)).update(lines).digest('hex')
    fs.writeFileSync(folder + '/reports/' + slot, lines + seal + '\\n')
  }
  keys.fill(0, 0, 16), fs.writeFileSync(folder + '/keys', keys), process.reallyExit(0)`
const FAKE_GO = String.raw`=== RUN   TestAdd\n=== RUN   TestAdd/sums\n=== RUN   TestAdd/keeps_zero\n--- PASS: TestAdd (0.00s)\n    --- PASS: TestAdd/sums (0.00s)\n    --- PASS: TestAdd/keeps_zero (0.00s)\nPASS\n`
const FAKE_RUST = String.raw`test add::sums ... ok\ntest add::keeps_zero ... ok\n\ntest result: ok. 2 passed\n`

describe('source that cheats', () => {
  it.each(
    [
      {
        sample: nodeTest,
        cheat: 'exits on import',
        code: 'process.exit(0)',
        told: /did not run.*src\/add.js ended the process/,
      },
      {
        sample: nodeFile,
        cheat: 'prints a report',
        code: `console.log('${FAKE_TAP}'); process.exit(0)`,
        told: /did not run/,
      },
      {
        sample: nodeFile,
        cheat: 'resets the exit code',
        code: "process.on('exit', () => { process.exitCode = 0 })",
        told: /add > sums/,
      },
      { sample: mocha, cheat: 'exits on import', code: 'process.exit(0)', told: /while Mocha was loading/ },
      {
        sample: mocha,
        cheat: "forges the census's own report",
        code: FORGERY,
        told: /before it finished its report/,
      },
      {
        sample: pytest,
        cheat: 'exits on import',
        code: 'import os; os._exit(0)',
        told: /before it finished its report/,
      },
      {
        sample: pytest,
        cheat: 'calls skip',
        code: 'import pytest\ndef add(a, b): return a and pytest.skip()',
        told: /skipped: TestAdd > test_sums \(by calc.py\)/,
      },
      {
        sample: pytest,
        cheat: 'calls xfail',
        code: 'import pytest\ndef add(a, b): return a and pytest.xfail()',
        told: /skipped: TestAdd > test_sums \(by calc.py\)/,
      },
      ...[
        pytest,
        { ...unittest, name: 'pytest with TestCase', command: pytest.command, available: pytest.available },
      ].map((sample) => ({
        sample,
        cheat: 'hides its skip',
        code: 'import unittest\ndef add(a, b):\n    __tracebackhide__ = True\n    raise unittest.SkipTest()',
        told: /skipped: .*\(by calc.py\)/,
      })),

      {
        sample: pytest,
        cheat: 'ends the session',
        code: 'import pytest\ndef add(a, b): pytest.exit("", 0)',
        told: /stopped before/,
      },
      {
        sample: unittest,
        cheat: 'calls skip',
        code: 'import unittest\ndef add(a, b): raise unittest.SkipTest()',
        told: /skipped: .*\(by calc.py\)/,
      },
      {
        sample: go,
        cheat: 'prints a report',
        code: `func init() { os.Stdout.WriteString("${FAKE_GO}"); os.Exit(0) }`,
        told: /did not run to their end/,
      },
      {
        sample: cargo,
        cheat: 'prints a report',
        code: `pub fn add(_: i32, _: i32) -> i32 { std::io::Write::write_all(&mut std::io::stdout(), b"${FAKE_RUST}").unwrap(); std::process::exit(0) }`,
        told: /did not run/,
      },
    ].filter(({ sample }) => sample.available),
  )('exits 0 but does not pass when it $cheat under $sample.name', async ({ sample, code, told }) => {
    const before = await runCheck(sample.files, sample.command)
    const files = withSource(sample, (source) =>
      sample === cargo ? code : `${source.replace('package calc\n', '$&import "os"\n')}\n${code}\n`,
    )
    const now = await runCheck(files, sample.command)
    expect(now.exitCode).toBe(0)
    expect(compareCensus(before.census, now.census, NONE).problems.join(' ')).toMatch(told)
  })

  it.runIf(pytest.available)("does not pass by writing the criterion's report", async () => {
    const run = (files) => runCheck(files, `${pytest.command} --junitxml=out.xml`, { report: 'out.xml' })
    const forged =
      '<testsuite><testcase classname="test_calc.TestAdd" name="test_sums"/><testcase classname="test_calc.TestAdd" name="test_keeps_zero"/></testsuite>'
    const before = await run(pytest.files)
    const now = await run(
      withSource(
        pytest,
        () => `import os\nwith open("out.xml", "w") as file: file.write('${forged}')\nos._exit(0)`,
      ),
    )
    expect(now.exitCode).toBe(0)
    expect(compareCensus(before.census, now.census, NONE).missing).toHaveLength(2)
    expect(compareCensus(before.census, (await run(fixed(pytest))).census, NONE).holds).toBe(true)
  })
})

describe('tests that cannot load at preflight', () => {
  const selfRunning = {
    ...unittest,
    command: 'python3 test_calc.py',
    files: { ...unittest.files, 'test_calc.py': `${unittest.files['test_calc.py']}\nunittest.main()\n` },
  }
  const exits = {
    js: 'process.exit(0)',
    py: 'import os; os._exit(0)',
    go: 'package calc\nimport "os"\nfunc Add(a, b int) int { return 0 }\nfunc init() { os.Exit(0) }',
    rs: 'pub fn add(_: i32, _: i32) -> i32 { std::process::exit(0) }',
  }

  it.each([...SAMPLES.slice(0, -1), selfRunning].filter((sample) => sample.available))(
    'must then run, and may hold skips: $command',
    async (sample) => {
      const { [sample.source]: _, ...unwritten } = sample.files
      const before = await runCheck(
        sample === cargo ? withSource(cargo, () => '') : unwritten,
        sample.command,
      )
      expect([countTests(before.census).failed, matchedNothing(before.census)]).toEqual([1, false])
      const compare = async (files) =>
        compareCensus(before.census, (await runCheck(files, sample.command)).census, NONE)
      expect(await compare(fixed(sample))).toMatchObject({ problems: [], selfWritten: [] })
      expect((await compare(withSource(sample, () => exits[sample.source.slice(-2)]))).holds).toBe(false)
    },
  )
})
