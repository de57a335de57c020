// LongLoop's handling of paths and commands, with Node's Windows paths in place of this machine's.
import { isWithin } from 'longloop/paths'
import { afterAll, expect, test, vi } from 'vitest'
import { Tally } from '../src/census/tally.ts'
import { guardFrozen } from '../src/guard.ts'
import { Reach } from '../src/judge/reach.ts'
import { Layout, matcherOf } from '../src/paths.ts'
import { relocateVariables } from '../src/room/environment.ts'
import { prepare } from '../src/room/process.ts'
import { Relocation } from '../src/room/relocate.ts'
import { python } from '../src/toolchain/python.ts'
import { fromRoot } from '../src/tree/paths.ts'

vi.mock('node:path', async (original) => (await original()).win32)
const platform = vi.hoisted(() => vi.spyOn(process, 'platform', 'get').mockReturnValue('win32'))
afterAll(() => platform.mockRestore())

const LIVE = String.raw`C:\Users\Zoë\app`
const COPY = String.raw`D:\dsh home\copy\app`
const relocation = new Relocation(LIVE, COPY)

test('a path is within a folder whatever its case and slashes, and never from another drive', () => {
  const paths = ['c:/users/zoë/APP/src', `${LIVE}2`, `${LIVE}\\..`, String.raw`D:\Users\Zoë\app`]
  expect(paths.map((path) => isWithin(LIVE, path))).toEqual([true, false, false, false])
})

test.each([String.raw`C:\Windows`, String.raw`\\server\share`, String.raw`..\other`, String.raw`a\..\..\b`])(
  'a contract cannot name %s, which is outside the project',
  (path) => {
    expect(() => fromRoot('', path)).toThrow('is outside the project')
  },
)

test('a contract may write its paths with backslashes', () => {
  expect(matcherOf([String.raw`.\app\[id].tsx`])('app/[id].tsx')).toBe(true)
})

test.each([
  ['write', { file_path: String.raw`c:\users\zoë\app\test\a.js` }],
  ['edit', { file_path: String.raw`src\..\test\a.js` }],
  ['pwsh', { command: String.raw`Remove-Item ..\test\a.js`, workdir: `${LIVE}\\src` }],
  ['pwsh', { command: `cd D:\\; 'x' > ${LIVE}\\test\\a.js` }],
])('the guard refuses %s %j', (name, args) => {
  expect(guardFrozen({ freeze: ['test\\'] }, { name, args }, LIVE)).toMatch(/^test\/a\.js is frozen/)
})

test('the guard leaves another drive alone', () => {
  const call = { name: 'pwsh', args: { command: String.raw`cd D:\; rm test` } }
  expect(guardFrozen({ freeze: ['**'] }, call, LIVE)).toBeUndefined()
})

test('what names the live project names its copy, in commands and in variables', () => {
  expect(relocation.command(`node ${LIVE}\\a.js 'c:/users/zoë/app/b'`)).toBe(
    "node D:\\dsh` home\\copy\\app\\a.js 'D:\\dsh home\\copy\\app/b'",
  )
  expect(relocateVariables({ PATH: `${LIVE}\\.venv\\Scripts;C:\\Windows` }, relocation)).toEqual({
    PATH: `${COPY}\\.venv\\Scripts;C:\\Windows`,
  })
})

test('a check runs in PowerShell, with no POSIX launcher', () => {
  const { argv } = prepare('npm test', {}, LIVE)
  expect([argv[0], argv.at(-1)]).toEqual(['powershell', expect.stringContaining('\nnpm test\n')])
})

test('the judge is followed through backslashes, .cmd programs and PowerShell scripts', async () => {
  const files = new Map([
    ['package.json', JSON.stringify({ scripts: { test: String.raw`pwsh -File ci\check.ps1` } })],
    ['ci/check.ps1', String.raw`if ($true) { & node.exe .\ci\verify.js }`],
    ['ci/verify.js', ''],
  ])
  const reach = new Reach({ files, layout: new Layout(''), read: async (path) => files.get(path) })
  await reach.follow('npm.cmd test')
  expect([...reach.files]).toEqual(expect.arrayContaining(['ci/check.ps1', 'ci/verify.js']))
})

test('a test is known by its path in the project, with slashes', () => {
  const tally = new Tally({ cwd: COPY, scratch: String.raw`D:\scratch`, env: {}, mask: (text) => text })
  tally.add({ file: `${COPY}\\test\\a.js`, suite: [], name: 'adds', outcome: 'pass' })
  expect(JSON.stringify(tally.census())).toContain('test/a.js')
})

test("Python's check is proposed with the environment's Windows interpreter", async () => {
  const files = ['test_a.py', '.venv/pyvenv.cfg']
  const proposed = await python({ files, has: (path) => files.includes(path), read: async () => '' })
  expect(JSON.stringify(proposed)).toContain('.venv/Scripts/python -m unittest')
})
