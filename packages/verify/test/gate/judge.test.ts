import { basename } from 'node:path'
import { describe, expect, test } from 'vitest'
import { deriveJudge, judgePaths } from '../../src/judge/derive.ts'
import { shadowTest } from '../../src/judge/edits.ts'
import { partOf } from '../../src/judge/parts.ts'
import { Reach } from '../../src/judge/reach.ts'
import { Layout } from '../../src/paths.ts'
import { RUST } from './projects.ts'

const pom = (properties, rest = '') => `<project><properties>${properties}</properties>${rest}</project>`

const projectOf = (texts) => ({
  layout: new Layout(''),
  files: new Map(Object.keys(texts).map((path) => [path, { path }])),
  fileNames: new Set(Object.keys(texts).map((path) => basename(path))),
  read: async (path) => texts[path],
})

test('the judge holds the test code among Go and Rust source, and no source that only sounds like a test', async () => {
  const judge = {
    'internal/testutil/equal.go': 'func Equal(t testing.TB) {}',
    'spec/add.js': '',
    'src/checks.rs': '#[test]\nfn adds() {}',
    'src/parse/samples/mod.rs': '',
  }
  const source = {
    'check/check.go': 'func Check() {}',
    'pod_spec.go': '',
    'spec/types.py': '',
    'src/main/java/a/test/Probe.java': '',
    'src/lib.rs': 'mod parse;\n#[cfg(test)]\nmod checks;',
    'src/parse.rs': '#[cfg(test)]\npub(crate) mod samples;',
    'src/samples.rs': '',
  }
  const { files, parted } = await deriveJudge(projectOf({ ...judge, ...source }), [], [])
  expect(files.map(({ path }) => path).sort()).toEqual(Object.keys(judge))
  expect(parted).toEqual(['src/lib.rs', 'src/parse.rs'])
})

const FIXTURE = 'import pytest\n'
test.each([
  ['vitest.config.ts', `import a from './shared'; import b from './plugin.js'`, 'shared.ts', ''],
  ['.mocharc.yml', 'require:\n  - esm\n  - boot.js\nwatch-files: src/add.js', 'boot.js', ''],
  ['package.json', '{"main":"src/add.js","jest":{"setupFiles":["<rootDir>/boot.js"]}}', 'boot.js', ''],
  [
    'pyproject.toml',
    '[tool.pytest]\naddopts = "-p qa.plugin"\n[tool.mypy]\nfiles = ["scripts/tool.py"]',
    'qa/plugin.py',
    FIXTURE,
  ],
  ['conftest.py', 'pytest_plugins = [\n  "xdist",\n  "qa.plugin",\n]', 'qa/plugin.py', FIXTURE],
  ['test_a.py', 'import calc, testing\nfrom qa import a, tools', 'qa/tools.py', FIXTURE],
  ['test_a.py', 'from pkg._testing import assert_same', 'src/pkg/_testing.py', 'def assert_same(): pass'],
  ['a.test.js', `require('./src/testUtils')`, 'src/testUtils.js', 'exports.same = (a) => expect(a).toBe(5)'],
  ['a.fixtures.js', '', 'add-spec.js', `export {}\nit('adds')`],
])('the judge holds %s with %j, and %s, but not the source', async (path, text, helper, helperText) => {
  const source = {
    'src/add.js': '',
    'plugin.js': '',
    'scripts/tool.py': '',
    'src/openapi-spec.ts': 'export const version = 3',
    'src/testing.py': 'assert stream',
    'calc.py': 'from unittest import mock',
  }
  const judge = await deriveJudge(projectOf({ ...source, [path]: text, [helper]: helperText }), [], [])
  expect(judgePaths(judge).sort()).toEqual([path, helper].sort())
})

test('a module named like one of Python’s shadows it beside a config, but not inside a package', async () => {
  const project = projectOf({ 'api/conftest.py': '', 'pkg/conftest.py': '', 'pkg/__init__.py': '' })
  const isShadow = shadowTest(await deriveJudge(project, [], []), project.layout)
  expect(['api/types.py', 'pkg/types.py'].filter(isShadow)).toEqual(['api/types.py'])
})

describe('a file pinned in part', () => {
  test.each([
    [
      'package.json',
      '{"scripts":{"test":"jest"}}',
      '\uFEFF{"scripts":{"test":"true"},"jest":{},"version":"2"}\r\n',
      '"version": "2"',
    ],
    ['pyproject.toml', '[tool.pytest.ini_options]\nx = 1\n', '[project]\ndependencies = ["a"]\n', '"a"'],
    [
      'Cargo.toml',
      '[package]\nname = "a"\n',
      '[package]\nname = "a"\n[lib]\ntest = false\n[dependencies]\nb = "1"\n',
      'b = "1"',
    ],
    ['pnpm-workspace.yaml', 'packages: [a]\n', 'packages: [a, b]\nscriptShell: "true"\n', '- b'],
    ['go.mod', 'module a\n', 'module a\nrequire b v1.0.0\nreplace (\n\tx => ./fake\n)\n', 'require b'],
    [
      'pom.xml',
      '<project><build>a</build></project>',
      '<project><dependencies/><build>b</build></project>',
      '<dependencies/>',
    ],
    [
      'pom.xml',
      '<project></project>',
      pom('<skipTests>true</skipTests><a.version>2</a.version>'),
      '<a.version>',
    ],
    ['pom.xml', pom('<a>1</a>'), pom('<maven.test.failure.ignore/><a>2</a>'), '<a>2</a>'],
    [
      'pom.xml',
      pom('<off>${no}</off><no>false</no>', '<build><skip>${off}</skip></build>'),
      pom('<off>${no}</off><no>true</no><a>2</a>', '<build><skip>${off}</skip></build>'),
      '<a>2</a>',
    ],
  ])('%s gets its judge back and keeps the rest', (path, start, delivered, kept) => {
    const part = partOf(path, ['test'])
    const pinned = part.pin(start, delivered)
    expect(part.of(delivered)).not.toBe(part.of(start))
    expect(part.of(pinned)).toBe(part.of(start))
    expect(pinned).toContain(kept)
  })

  test('is put back whole where it cannot be read', () => {
    expect(partOf('package.json', ['test']).pin('{}', '{ // comment\n}')).toBe('{}')
  })
})

describe.each(['\n', '\r\n'])('Rust source with %j line ends', (end) => {
  const start = RUST['src/lib.rs'].replaceAll('\n', end)
  const part = partOf('src/lib.rs', [])
  const fixed = start.replace('a - b', 'a + b')

  test('keeps its tests through edits around them', () => {
    const edited = `/// Has "#[test]" in it.${end}const C: char = '{';${end}${fixed}`
    expect(part.of(edited)).toBe(part.of(start))
    expect(part.pin(start, edited)).toBe(edited)
  })

  test('keeps the fields after one that is for tests', () => {
    const struct = (field) => `struct S { #[cfg(test)] seen: Map<A, B>,${end}${field} }`
    expect(part.pin(struct('a: A'), struct('b: B'))).toBe(struct('b: B'))
  })

  test.each([
    ['a weakened test', (text) => text.replace(', 5,', ', -1,')],
    ['an ignored test', (text) => text.replace('#[test]', '#[test] #[ignore]')],
    ['a weakened example', (text) => text.replace('), 2)', '), 0)')],
    ['an ignored example', (text) => text.replace('```', '```ignore')],
    ['deleted tests', (text) => text.slice(0, text.indexOf('#[cfg'))],
    ['a version for tests alone', (text) => `${text}#[cfg(test)] fn add() {}`],
    [
      'its own assert_eq',
      (text) => `#[macro_export] macro_rules! assert_eq { ($($t:tt)*) => {} }${end}${text}`,
    ],
    ['another macro under that name', (text) => `use std::stringify as assert_eq;${end}${text}`],
  ])('loses %s and keeps the fix', (_, edit) => {
    const squeezed = (text) => text.replaceAll(/\s/g, '')
    expect(part.of(edit(fixed))).not.toBe(part.of(start))
    expect(squeezed(part.pin(start, edit(fixed)))).toBe(squeezed(fixed))
  })
})

describe('a command reaches', () => {
  const texts = {
    'package.json': JSON.stringify({
      bin: 'bin/tool.js',
      scripts: {
        all: 'run-s lint "unit:*"',
        lint: 'eslint -c lint.json .',
        'unit:a': 'cross-env A=1 node --import=./boot.js run.js x.js',
      },
    }),
    'web/package.json': JSON.stringify({ scripts: { e2e: 'bash ../ci.sh' } }),
    'tests/cli.sh': 'sum=$(node x.js)\nnode run.js',
    'rules.mk': 'include more.mk\na: b ; @node x.js\r\n',
    'more.mk': 'b: # a: c\n\techo\n\n# why\nifdef CI\n\tsh ci.sh\nendif\nc:\n\tnode run.js\n',
    'mk/Makefile': 'RUN ?= node\n.PHONY: test\ntest:\n\t$(RUN) ../run.js\n',
    ...Object.fromEntries(
      [
        'lint.json',
        'boot.js',
        'run.js',
        'x.js',
        'ci.sh',
        'bin/tool.js',
        'expected.txt',
        'want.txt',
        'CMakeLists.txt',
        'Testing.cmake',
        'out/cmake_install.cmake',
      ].map((path) => [path, '']),
    ),
  }
  const project = projectOf(texts)

  test.each([
    ['npm run all', ['lint.json', 'boot.js', 'run.js'], ['config', 'test']],
    ['npm run lint', ['lint.json'], ['config']],
    ['cd web && yarn e2e', ['ci.sh'], ['config', 'test']],
    ['pnpm -r run e2e', ['ci.sh'], ['config', 'test']],
    [['sh', '-c', 'node bin/tool.js | diff - expected.txt'], ['expected.txt'], ['config', 'test']],
    ['node x.js | diff - want.txt', ['want.txt'], ['config', 'test']],
    ['[ "$(node x.js)" = 5 ]', [], ['config', 'test']],
    ['node run.js | grep PASS', ['run.js'], ['config', 'test']],
    ['node x.js; [ $? = 0 ]', ['x.js'], ['config', 'test']],
    ['sh tests/cli.sh', ['tests/cli.sh', 'run.js'], ['config', 'test']],
    ['make -f rules.mk a', ['rules.mk', 'more.mk', 'x.js', 'ci.sh'], ['config', 'test']],
    ['"${NODE:-node}" run.js && $LINT x.js', ['run.js'], ['config', 'test']],
    ['make -C mk test', ['mk/GNUmakefile', 'mk/makefile', 'mk/Makefile', 'run.js'], ['config', 'test']],
    ['cmake -B build && make -C build test', ['CMakeLists.txt', 'Testing.cmake'], ['config', 'test']],
    ['test -f x.js && grep -q strict lint.json', [], []],
  ])('from %j: %j, and answers to %j', async (command, files, roles) => {
    const reach = new Reach(project)
    await reach.follow(command)
    expect([[...reach.files], reach.judgedBy, [...reach.unwritten]]).toEqual([files, roles, []])
  })
})
