// The form that a check takes on Windows, run by a real PowerShell.
import { describe, expect, test } from 'vitest'
import { Relocation } from '../src/room/relocate.ts'
import { powerShell } from '../src/shell/index.ts'
import { has, project } from './support/rooms.ts'

const FILES = {
  'exit.cjs': 'process.exit(Number(process.argv[2]))',
  'echo.cjs': 'console.log(JSON.stringify(process.argv.slice(2)))',
}

describe.runIf(has('pwsh'))('a check in PowerShell', () => {
  const sandbox = { confine: (argv) => argv, projectVariables: [] }
  const run = (line) =>
    project('portable', FILES).run(['pwsh', ...powerShell.argumentsFor(line)], { sandbox })

  test.each([
    ['node exit.cjs 3 # a remark', 3],
    ['node exit.cjs 3 | node exit.cjs 0', 1],
    ['1, 2 | ForEach-Object { node exit.cjs 4 }', 4],
    ['node exit.cjs 3 || node exit.cjs 0', 0],
    ['Get-Content absent.txt', 1],
    ['node "unclosed', 1],
  ])('%s exits %i', async (line, exitCode) => {
    expect(await run(line)).toMatchObject({ exitCode })
  })

  test('cannot run where its program is missing', async () => {
    expect(await run('no-such-program; node exit.cjs 0')).toMatchObject({
      exitCode: null,
      unrunnable: 'no-such-program: command not found',
    })
  })

  test('keeps its quotes and its text, and a path that the room has moved', async () => {
    const copy = "/copy (1)/it's $HOME; `é"
    const line = `node echo.cjs 'a "b" 测试' /live/a "/live/b" '/live/c' | Select-Object -First 1`
    const { stdout, exitCode } = await run(new Relocation('/live', copy).command(line, powerShell))
    expect([JSON.parse(stdout), exitCode]).toEqual([['a "b" 测试', `${copy}/a`, `${copy}/b`, `${copy}/c`], 0])
  })
})
