import { describe, expect, it } from 'vitest'
import { detectToolchain } from '../src/toolchain/index.ts'

const manifest = (scripts, more = {}) => JSON.stringify({ scripts, ...more })
const jest = manifest({ test: 'jest' })
const caseTest = 'import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass'

describe('the toolchain', () => {
  it.each([
    ['npm', { 'package.json': manifest({ test: 'jest', build: 'tsc' }) }, ['npm run build', 'npm test']],
    ['a lock file', { 'package.json': jest, 'yarn.lock': '' }, ['yarn test']],
    [
      'a declared manager',
      {
        'package.json': manifest({ test: 'jest' }, { packageManager: 'pnpm@10.0.0' }),
        'package-lock.json': '',
      },
      ['pnpm test'],
    ],
    ['Bun', { 'package.json': jest, 'bun.lock': '' }, ['bun run test']],
    [
      'a package of a monorepo',
      { 'package.json': jest, '../../pnpm-lock.yaml': '', '../other/test_a.py': '' },
      ['pnpm test'],
    ],
    ['a manifest with a BOM', { 'package.json': `\uFEFF${jest}\r\n` }, ['npm test']],
    [
      "npm's placeholder",
      { 'package.json': manifest({ test: 'echo "Error: no test specified" && exit 1' }) },
      [],
    ],
    [
      'a test script that watches',
      { 'package.json': manifest({ test: 'jest --watchAll', 'test:ci': 'jest --watchAll=false' }) },
      ['npm run test:ci'],
    ],
    ['a broken manifest', { 'package.json': '{' }, []],
    [
      'pytest',
      { 'pyproject.toml': '[tool.pytest.ini_options]', 'tests/test_a.py': caseTest },
      ['python3 -m pytest'],
    ],
    ['test functions alone', { 'test_a.py': 'def test_a(): pass' }, ['python3 -m pytest']],
    [
      'uv',
      { 'pyproject.toml': '', 'uv.lock': '', 'tests/test_a.py': 'import pytest' },
      ['uv run --no-sync python -m pytest'],
    ],
    [
      'a virtual environment',
      { 'setup.py': '', '.venv/pyvenv.cfg': '', 'test_a.py': caseTest },
      ['.venv/bin/python -m unittest'],
    ],
    [
      'unittest in a plain folder',
      { 'pyproject.toml': '', 'tests/test_a.py': caseTest },
      ['python3 -m unittest discover -s tests'],
    ],
    ['Python with no tests', { 'pyproject.toml': '', 'a.py': '' }, []],
    ['Go', { 'go.mod': '', 'a/a_test.go': '' }, ['go build ./...', 'go test ./...']],
    [
      'a Cargo workspace',
      { 'Cargo.toml': '[workspace]\r\n' },
      ['cargo build --workspace', 'cargo test --workspace --no-fail-fast'],
    ],
    ["Maven's wrapper", { 'pom.xml': '', mvnw: '', 'a/src/test/java/ATest.java': '' }, ['./mvnw -B test']],
    [
      'make',
      { Makefile: 'test := 1\nall lib: a.c\n\tcc a.c\ncheck: all\n\t./a.out' },
      ['make all', 'make check'],
    ],
    ['make beside a manifest', { Makefile: 'test:\n\tnpm test', 'package.json': jest }, ['npm test']],
    ['two languages', { 'package.json': jest, 'go.mod': '' }, ['go build ./...', 'npm test']],
    ['an empty project', {}, []],
  ])('is found for %s', async (_, files, commands) => {
    const found = await detectToolchain({ files: Object.keys(files), read: async (path) => files[path] })
    expect(found.map(({ command }) => command)).toEqual(commands)
  })
})
