import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import {
  available,
  brokenSum,
  call,
  createWorld,
  finish,
  fixSum,
  hang,
  installed,
  rounds,
  until,
} from '@longloop/fixtures'
import { describe, expect, onTestFinished, test } from 'vitest'
import { journalsOf } from './support/journal.ts'
import { reachRound } from './support/requests.ts'
import { json } from './support/terminal.ts'

/** Runs `longloop` on a real pseudo-terminal. */
function onTerminal(world, args) {
  const child = spawn('script', ['-qefc', `exec "$LONGLOOP" ${args}`, '/dev/null'], {
    cwd: world.workspace,
    env: { ...world.env, LONGLOOP: installed().bin, SHELL: '/bin/sh' },
  })
  onTestFinished(() => void child.kill())
  let unread = ''
  child.stdout.setEncoding('utf8').on('data', (text) => (unread += text))
  return {
    code: once(child, 'close').then(([code]) => code),
    press: (keys) => child.stdin.write(keys),
    /** Waits for `prompt`, types `keys`, and returns what was shown since the last reply. */
    async reply(prompt, keys) {
      await until(() => unread.includes(prompt))
      const shown = unread
      unread = ''
      child.stdin.write(keys)
      return shown
    },
  }
}

const script = spawnSync('script', ['--version'], { encoding: 'utf8' }).stdout?.includes('util-linux')

describe.runIf(available("util-linux's script", script))('on a terminal', () => {
  test('a person excuses a test, confirms the draft, steps its rounds and answers its question', async () => {
    const question = call('run_block', {
      kind: 'needs-human',
      blocker: 'Add or subtract?',
      attempted: ['Read it'],
    })
    const legacy =
      "import { test } from 'node:test'\ntest('reaches the mainframe', () => { throw new Error('no') })\n"
    const world = await createWorld({
      files: { ...brokenSum, 'legacy.test.js': legacy },
      agent: rounds([question], [fixSum, finish()]),
    })
    const terminal = onTerminal(world, 'run "fix it" --check "node --test" --draft --manual')

    expect(await terminal.reply('Start this Run?', '1\n')).toMatch(/1\. .*reaches the mainframe/)
    expect(await terminal.reply('Start this Run?', 'y\n')).toMatch(/Excused: .*reaches the mainframe/)
    await terminal.reply('Enter starts the round', 'Keep it short\n')
    expect(await terminal.reply('Your answer', '加法\n')).toContain('Add or subtract?')
    await terminal.reply('Enter starts the round', '\n')

    expect(await terminal.code).toBe(0)
    expect(world.model.requests[0].system).toContain('Keep it short')
    expect(world.model.requests.at(-1).body).toContain('加法')
  })

  test('Ctrl-C discards a draft, and suspends a Run', async () => {
    const world = await createWorld({ files: brokenSum, agent: hang })
    const atDraft = onTerminal(world, 'run "fix it" --check "node --test" --draft')
    await atDraft.reply('Start this Run?', '\x03')
    expect(await atDraft.code).toBe(5)
    expect(journalsOf(world)).toEqual([])

    const inRound = onTerminal(world, 'run "fix it" --check "node --test"')
    await reachRound(world, 1)
    inRound.press('\x03')
    expect(await inRound.code).toBe(5)
    expect(await json(world, ['status'])).toMatchObject({ state: 'suspended', handoff: expect.any(String) })
  })
})
