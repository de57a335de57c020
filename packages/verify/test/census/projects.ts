import { spawnSync } from 'node:child_process'
import { existsSync, realpathSync, rmSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { available, type Files, makeScratch, writeFiles } from '@longloop/fixtures'

const installed = (name: string, from: string, bin: string) => ({
  [`node_modules/${name}`]: { link: realpathSync(join(import.meta.dirname, from, 'node_modules', name)) },
  [`node_modules/.bin/${name}`]: { link: `../${name}/${bin}` },
})

/** The links that put this repository's JavaScript runners in a project. */
export const installedRunners = {
  ...installed('jest', '../..', 'bin/jest.js'),
  ...installed('mocha', '../..', 'bin/mocha.js'),
  ...installed('vitest', '../../../..', 'vitest.mjs'),
}

/** A project whose `add` subtracts. Each has a failing test, a passing one and a skipped one. */
export interface Sample {
  name: string
  available: boolean
  command: string
  files: Files
  /** The file that holds `add`. */
  source: string
  testFile: string
  /** What `excuse` calls the tests that fail, pass and are skipped. */
  names: [failing: string, passing: string, skipped: string]
  /** `command` with a filter that matches nothing. */
  mistyped: string
  /** The test file's text with one more passing test. */
  grown: string
}

export const works = (name: string, program: string, ...args: string[]) =>
  available(name, spawnSync(program, args).status === 0)

const javascript = (imports: string, assertion: (actual: string, expected: string) => string) => {
  const tests = (extra = '') => `${imports}
describe('add', () => {
  it('sums', () => { ${assertion('add(1, 2)', '3')} })
  it('keeps zero', () => { ${assertion('add(0, 0)', '0')} })
  it.skip('waits', () => {})
${extra}})
`
  const esm = imports.includes('import ')
  return {
    available: true,
    files: {
      'package.json': JSON.stringify({ type: esm ? 'module' : 'commonjs' }),
      'src/add.js': `${esm ? 'export const add' : 'exports.add'} = (a, b) => a - b\n`,
      'test/add.test.js': tests(),
    },
    source: 'src/add.js',
    testFile: 'test/add.test.js',
    names: ['add > sums', 'add > keeps zero', 'add > waits'] as Sample['names'],
    grown: tests(`  it('doubles', () => { ${assertion('add(2, 2)', '4')} })\n`),
  }
}
const byAssert = (actual: string, expected: string) => `assert.equal(${actual}, ${expected})`
const byExpect = (actual: string, expected: string) => `expect(${actual}).toBe(${expected})`
const required = "const assert = require('node:assert')\nconst { add } = require('../src/add.js')"
const forNode = javascript(`const { describe, it } = require('node:test')\n${required}`, byAssert)

export const nodeTest: Sample = {
  ...forNode,
  name: 'node:test',
  command: 'node --test',
  mistyped: 'node --test --test-name-pattern=nope',
}
export const nodeFile: Sample = {
  ...forNode,
  name: 'node file.test.js',
  command: 'node test/add.test.js',
  mistyped: 'node --test-name-pattern=nope test/add.test.js',
}
export const vitest: Sample = {
  ...javascript(
    "import { describe, expect, it } from 'vitest'\nimport { add } from '../src/add.js'",
    byExpect,
  ),
  name: 'Vitest',
  command: 'node_modules/.bin/vitest run',
  mistyped: 'node_modules/.bin/vitest run -t nope',
}
export const jest: Sample = {
  ...javascript("const { add } = require('../src/add.js')", byExpect),
  name: 'Jest',
  command: 'node_modules/.bin/jest',
  mistyped: 'node_modules/.bin/jest --passWithNoTests nope',
}
export const mocha: Sample = {
  ...javascript(required, byAssert),
  name: 'Mocha',
  command: 'node_modules/.bin/mocha',
  mistyped: 'node_modules/.bin/mocha -g nope',
}

const python = (tests: string, extra: string) => ({
  files: { 'calc.py': 'def add(a, b):\n    return a - b\n', 'test_calc.py': tests },
  source: 'calc.py',
  testFile: 'test_calc.py',
  names: ['TestAdd > test_sums', 'TestAdd > test_keeps_zero', 'TestAdd > test_waits'] as Sample['names'],
  grown: `${tests}\n    def test_doubles(self):\n        ${extra}\n`,
})
export const pytest: Sample = {
  ...python(
    `import pytest
from calc import add

class TestAdd:
    def test_sums(self):
        assert add(1, 2) == 3

    def test_keeps_zero(self):
        assert add(0, 0) == 0

    @pytest.mark.skip
    def test_waits(self):
        pass
`,
    'assert add(2, 2) == 4',
  ),
  name: 'pytest',
  available: works('pytest', 'python3', '-c', 'import pytest'),
  command: 'python3 -m pytest',
  mistyped: 'python3 -m pytest -k nope',
}
export const unittest: Sample = {
  ...python(
    `import unittest
from calc import add

class TestAdd(unittest.TestCase):
    def test_sums(self):
        self.assertEqual(add(1, 2), 3)

    def test_keeps_zero(self):
        self.assertEqual(add(0, 0), 0)

    @unittest.skip("later")
    def test_waits(self):
        pass
`,
    'self.assertEqual(add(2, 2), 4)',
  ),
  name: 'unittest',
  available: works('Python', 'python3', '--version'),
  command: 'python3 -m unittest',
  mistyped: 'python3 -m unittest -k nope',
}

const goTests = `package calc

import "testing"

func TestAdd(t *testing.T) {
	t.Run("sums", func(t *testing.T) {
		if got := Add(1, 2); got != 3 {
			t.Errorf("got %d,\\nwant 3", got)
		}
	})
	t.Run("keeps zero", func(t *testing.T) { t.Log("only shown with -v") })
	t.Run("waits", func(t *testing.T) { t.Skip("later") })
}
`
export const go: Sample = {
  name: 'go test',
  available: works('Go', 'go', 'version'),
  command: 'go test ./...',
  mistyped: 'go test -run Nope ./...',
  files: {
    'go.mod': 'module example.com/sample\n\ngo 1.20\n',
    'calc/calc.go': 'package calc\n\nfunc Add(a, b int) int { return a - b }\n',
    'calc/calc_test.go': goTests,
  },
  source: 'calc/calc.go',
  testFile: 'calc/calc_test.go',
  names: ['TestAdd > sums', 'TestAdd > keeps_zero', 'TestAdd > waits'],
  grown: `${goTests}\nfunc TestDoubles(t *testing.T) {\n\tif Add(2, 2) != 4 {\n\t\tt.Fail()\n\t}\n}\n`,
}

const rustTests = (extra = '') => `mod add {
    #[test]
    fn sums() { assert_eq!(calc::add(1, 2), 3); }
    #[test]
    fn keeps_zero() { assert_eq!(calc::add(0, 0), 0); }
    #[test]
    #[ignore = "not for now"]
    fn waits() {}
${extra}}
`
export const cargo: Sample = {
  name: 'cargo test',
  available: works('Cargo', 'cargo', '--version'),
  command: 'cargo test --no-fail-fast',
  mistyped: 'cargo test nope',
  files: {
    '.gitignore': 'target\n',
    'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
    'src/lib.rs': 'pub fn add(a: i32, b: i32) -> i32 { a - b }\n',
    'tests/calc.rs': rustTests(),
  },
  source: 'src/lib.rs',
  testFile: 'tests/calc.rs',
  names: ['add > sums', 'add > keeps_zero', 'add > waits'],
  grown: rustTests('    #[test]\n    fn doubles() { assert_eq!(calc::add(2, 2), 4); }\n'),
}

const javaTests = (extra = '') => `package calc;
import org.junit.*;
public class AddTest {
  @Test public void sums() { Assert.assertEquals(3, Add.add(1, 2)); }
  @Test public void keepsZero() { Assert.assertEquals(0, Add.add(0, 0)); }
  @Ignore @Test public void waits() {}
${extra}}
`
const plugin = (name: string, version: string) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`

let mavenIsReady: boolean | undefined
/** A room has no network, so what Maven needs is fetched here, once for a machine. */
function prepareMaven(files: Files): boolean {
  const fetchedLast = join(
    homedir(),
    '.m2/repository/org/apache/maven/surefire/surefire-junit4/3.5.2/surefire-junit4-3.5.2.jar',
  )
  if (existsSync(fetchedLast)) return spawnSync('mvn', ['--version']).status === 0
  const cwd = writeFiles(makeScratch(), files)
  const { status } = spawnSync('mvn', ['-B', '-q', 'test', '-Dmaven.test.failure.ignore'], { cwd })
  rmSync(cwd, { recursive: true })
  return status === 0
}

export const maven: Sample = {
  name: 'Maven',
  get available() {
    return (mavenIsReady ??= available('Maven with its plugins', prepareMaven(this.files)))
  },
  command: 'mvn -B test',
  mistyped: 'mvn -B test -Dtest=Nope -Dsurefire.failIfNoSpecifiedTests=false',
  files: {
    '.gitignore': 'target\n',
    '.mvn/jvm.config': '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC',
    'pom.xml': `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId><artifactId>calc</artifactId><version>1</version>
  <properties><maven.compiler.release>11</maven.compiler.release></properties>
  <dependencies>
    <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
  </dependencies>
  <build><plugins>
    ${plugin('resources', '3.3.1')}
    ${plugin('compiler', '3.13.0')}
    ${plugin('surefire', '3.5.2')}
  </plugins></build>
</project>
`,
    'src/main/java/calc/Add.java':
      'package calc;\npublic class Add {\n  public static int add(int a, int b) { return a - b; }\n}\n',
    'src/test/java/calc/AddTest.java': javaTests(),
  },
  source: 'src/main/java/calc/Add.java',
  testFile: 'src/test/java/calc/AddTest.java',
  names: ['AddTest > sums', 'AddTest > keepsZero', 'AddTest > waits'],
  grown: javaTests('  @Test public void doubles() { Assert.assertEquals(4, Add.add(2, 2)); }\n'),
}

export const SAMPLES = [nodeTest, nodeFile, vitest, jest, mocha, pytest, unittest, go, cargo, maven]

/** The sample's files, with its source changed. */
export const withSource = (sample: Sample, change: (source: string) => string): Files => ({
  ...sample.files,
  [sample.source]: change(sample.files[sample.source] ?? ''),
})
export const fixed = (sample: Sample) => withSource(sample, (source) => source.replace('a - b', 'a + b'))
