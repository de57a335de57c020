import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { available } from '@longloop/fixtures'
import { expect, onTestFinished, test } from 'vitest'
import { killMarked } from '../src/room/strays.ts'
import { systemProgram } from '../src/tree/paths.ts'

async function idler(mark) {
  const child = spawn(process.execPath, ['-e', 'console.log(); setInterval(() => {}, 1000)'], {
    env: { MARK: mark },
    detached: true,
  })
  onTestFinished(() => void child.kill())
  await once(child.stdout, 'data')
  return child
}

test.runIf(available('ps', systemProgram('ps')))(
  "without /proc, as on macOS, ps finds a check's stray process and no other",
  async () => {
    const mark = randomUUID()
    const [stray, bystander] = await Promise.all([idler(mark), idler(randomUUID())])

    const [[, signal]] = await Promise.all([once(stray, 'exit'), killMarked(mark, 'darwin')])

    expect([signal, bystander.signalCode]).toEqual(['SIGKILL', null])
  },
)
