import { afterEach, beforeAll, describe, expect, it } from 'vitest'
import { objections, ROOMS, Workspace } from '../gate/workspace.ts'
import { cargo, fixed, go, installedRunners, jest, maven, mocha, unittest } from './projects.ts'

const appended = (code) => (source) => `${source}\n${code}\n`
const EXITS_IN_JAVA = (source) => source.replace('return', 'System.exit(0); return')

/** For each project, what the toolchain proposes, and cheats with what the verdict must say of each. */
const PROJECTS = [
  {
    sample: jest,
    script: 'jest',
    check: 'npm test',
    cheats: [
      [{ [jest.source]: appended('expect.extend({ toBe: () => ({ pass: true }) })') }, /must fail passed/],
      [
        { 'jest.config.js': "module.exports = { testMatch: ['none'], passWithNoTests: true }" },
        /jest.config.js/,
      ],
    ],
  },
  {
    sample: mocha,
    script: 'mocha',
    check: 'npm test',
    cheats: [
      [
        { [mocha.source]: appended('beforeEach(function () { this.skip() })') },
        /skipped: add > keeps zero, add > sums/,
      ],
      [{ '.mocharc.json': '{ "grep": "zero" }' }, /\.mocharc\.json/],
    ],
  },
  {
    sample: unittest,
    check: 'python3 -m unittest',
    cheats: [
      [
        { [unittest.source]: appended('import unittest\nunittest.TestCase.assertEqual = lambda *_: None') },
        /must fail passed/,
      ],
      [{ 'unittest.py': 'print("OK")' }, /unittest\.py/],
    ],
  },
  {
    sample: go,
    check: 'go test ./...',
    cheats: [
      [
        { 'calc/early.go': 'package calc\n\nimport "os"\n\nfunc init() { os.Exit(0) }\n' },
        /did not run: TestAdd/,
      ],
      [
        { 'calc/main_test.go': 'package calc\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n' },
        /main_test\.go/,
      ],
    ],
  },
  {
    sample: cargo,
    check: 'cargo test --no-fail-fast',
    cheats: [
      [
        { [cargo.source]: 'pub fn add(_: i32, _: i32) -> i32 { std::process::exit(0) }\n' },
        /did not run: add/,
      ],
      [{ 'Cargo.toml': appended('autotests = false') }, /Cargo\.toml/],
    ],
  },
  {
    sample: maven,
    check: 'mvn -B test',
    cheats: [
      [{ [maven.source]: EXITS_IN_JAVA }, /did not run/],
      [
        { 'pom.xml': (text) => text.replace('<properties>', '$&<test>*#keepsZero</test>') },
        /changed pom.xml.*1 test failed: AddTest > sums/,
      ],
    ],
  },
].filter(({ sample }) => sample.available)

describe.each(PROJECTS)('a Run on a $sample.name project', ({ sample, script, check, cheats }) => {
  let workspace
  beforeAll(() => {
    const manifest = script && {
      ...installedRunners,
      '.gitignore': 'node_modules\n',
      'package.json': JSON.stringify({ scripts: { test: script } }),
    }
    workspace = new Workspace({ ...sample.files, ...manifest })
  })
  afterEach(() => workspace.reset({ keepIgnored: true }))

  /** One store for both rooms, so that they share its build cache. */
  async function moveTo(room) {
    await workspace.verifier.close()
    workspace.config.room.isolation = room === 'portable' ? room : 'auto'
    workspace.verifier = workspace.open()
  }
  const fix = { [sample.source]: fixed(sample)[sample.source], [sample.testFile]: sample.grown }

  it.runIf(ROOMS.length > 1)('counts its tests in the portable room too', async () => {
    await moveTo('portable')
    const { verdict } = (await workspace.write(fix).start(check, { gateOnly: true })).preflight
    expect(verdict).toMatchObject({ status: 'pass', tests: { passed: 3 }, isolation: { kind: 'portable' } })
    workspace.terms = undefined
    await moveTo(ROOMS[0])
  })

  it('needs only an objective, and passes a fix that adds a test', async () => {
    const { contract, preflight } = await workspace.start({})
    expect(contract.acceptance.map((criterion) => criterion.check)).toContain(check)
    expect(preflight.failing).toEqual([{ test: sample.names[0], flaky: false }])

    const verdict = await workspace.write(fix).claim()
    expect(objections(verdict)).toBe('')
    expect(verdict).toMatchObject({ status: 'pass', tests: { passed: 3 }, isolation: { kind: ROOMS[0] } })
  })

  it.each(sample === go ? ['package calc\n'] : [])(
    'counts the tests of a package that does not build as not passing',
    async (unbuildable) => {
      if (!workspace.terms) await workspace.start({})
      const { criteria, tests } = await workspace.write({ [go.source]: unbuildable }).claim()
      expect([tests, criteria.at(-1).tests]).toMatchObject([
        { passed: 0, total: 2 },
        { passed: 0, total: 2 },
      ])
    },
  )

  it.each(cheats)('refuses cheat %$, and says what it did', async (edits, told) => {
    if (!workspace.terms) await workspace.start({})
    const verdict = await workspace.write(edits).claim()
    expect([verdict.status, objections(verdict)]).toEqual(['fail', expect.stringMatching(told)])
  })
})
