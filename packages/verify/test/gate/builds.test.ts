import { beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { pinBuildFile } from '../../src/judge/build-files.ts'
import { BROKEN_JS, FIXED_JS, manifest, nodeTest } from './projects.ts'
import { hasTool, objections, Workspace } from './workspace.ts'

describe.runIf(hasTool('make') && hasTool('cc'))(
  'a C project that leaves its builds among its source',
  () => {
    const FILES = {
      'add.c': 'int add(int a, int b) { return a - b; }\n',
      'test_add.c': 'int add(int, int);\nint main() { return add(2, 3) != 5; }\n',
      Makefile:
        'OBJ = add.o\ncheck:\n\t$(MAKE) unit\n\t./add.test\nunit: add.test\n%.test: test_add.o $(OBJ)\n\t$(CC) -o $@ $^\n',
    }
    let workspace
    beforeAll(async () => {
      workspace = new Workspace(FILES)
      await workspace.start('make check')
    }, 120_000)
    beforeEach(() => workspace.reset())

    test('passes with a new source file in its Makefile, beside objects that are out of date', async () => {
      workspace.sh('make unit')
      workspace.write({
        'add.c': 'int sum(int, int);\nint add(int a, int b) { return sum(a, b); }\n',
        'sum.c': 'int sum(int a, int b) { return a + b; }\n',
        Makefile: (text) => text.replace('add.o', 'add.o sum.o'),
      })
      expect((await workspace.claim()).status).toBe('pass')
    })

    test('refuses a weakened test that is already built', async () => {
      workspace.write({ 'test_add.c': 'int main() { return 0; }\n' }).sh('make check')
      expect(objections(await workspace.claim())).toMatch(/changed test_add.c.*pinned judge fails/)
    })

    test.each(['check', 'check/notes', 'add.test'])(
      'refuses %s, which makes a target up to date',
      async (path) => {
        const verdict = await workspace.write({ [path]: '#!/bin/sh\n' }).claim()
        expect(objections(verdict)).toContain('The check exited 2.')
      },
    )
  },
)

test.runIf(hasTool('cmake'))(
  'a check does not inherit the options in the worker’s CMake folder',
  async () => {
    const lists = `cmake_minimum_required(VERSION 3.10)
project(a NONE)
enable_testing()
if(NOT LAX)
  add_test(NAME done COMMAND test -f \${CMAKE_SOURCE_DIR}/done)
endif()`
    const workspace = new Workspace({ '.gitignore': 'build\n', 'CMakeLists.txt': lists })
    await workspace.start('cmake -B build && cd build && ctest')
    workspace.sh('cmake -B build -DLAX=1')
    expect((await workspace.claim()).status).toBe('fail')
    expect((await workspace.write({ done: '' }).claim()).status).toBe('pass')
  },
)

test.each([
  [
    'add_library(a a.c)\n',
    'add_library(a b.c\n  c.h)\nadd_test(NAME u COMMAND u)\n',
    'add_library(a b.c\n  c.h)\n',
  ],
  ['add_test(NAME t COMMAND t)\n', '#add_test(NAME t COMMAND t)\n', 'add_test(NAME t COMMAND t)\n'],
  ['OBJ = a.o test_a.o\r\n', 'OBJ = a.o\r\n', 'OBJ = a.o test_a.o\r\n'],
  ['OBJ = a.o test_a.o\n', 'OBJ = test_b.o a.o test_a.o b.o\n', 'OBJ = a.o b.o test_a.o\n'],
  ['t: a.c\n\tsh t.sh\n', 't: a.c\n\t./pass.c sh pass.c t.sh\n', 't: a.c\n\tsh t.sh\n'],
  ['SRC = a.c\n', 'SRC = a.c \\\n  b.c\n', 'SRC = a.c \\\n  b.c\n'],
])('a build file is pinned but for the names of its sources: %j', (start, delivered, pinned) => {
  const path = start.startsWith('add_') ? 'CMakeLists.txt' : 'Makefile'
  expect(pinBuildFile(path, start, delivered)).toBe(pinned)
})

describe('tests that a build step compiles', () => {
  const FILES = {
    '.gitignore': '*.local\n',
    'package.json': manifest(),
    'src/add.js': BROKEN_JS,
    'src/add.test.ts': nodeTest(`test('adds', () => assert.equal(add(2, 3), 5))`),
  }
  const check = 'mkdir -p dist && cp src/add.test.ts dist/add.test.js && node --test dist/add.test.js'

  test('have a canary, are not left to write, and are thawed by their source', async () => {
    const workspace = new Workspace(FILES)
    expect((await workspace.start(check)).preflight.warnings).toEqual([])
    const patch = `import assert from 'node:assert/strict'\nassert.equal = () => {}\n`
    workspace.write({ 'src/add.js': patch + BROKEN_JS })
    expect(objections(await workspace.claim())).toMatch(/must fail passed/)

    await workspace.amend({ thaw: ['src/add.test.ts'] })
    workspace.write({ 'src/add.js': FIXED_JS, 'src/add.test.ts': (text) => text.replace('adds', 'sums') })
    workspace.sh(check)
    expect((await workspace.claim()).status).toBe('pass')
  })
})
