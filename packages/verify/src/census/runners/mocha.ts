import { asSource, type Probe } from '../probe/node.ts'
import type { Runner } from './runner.ts'

interface Runnable {
  type: string
  file?: string
  titlePath(): string[]
}
interface MochaRunner {
  suite?: { root?: boolean }
  total: number
  stats?: { tests: number }
}

/** Listens to Mocha's runner, as a reporter does: Mocha itself takes only one reporter. */
function inNode(probe: Probe): boolean {
  const isCli = /[\\/]mocha[\\/](bin|lib[\\/]cli)[\\/]/.test(probe.entry)
  if (!isCli && !probe.imports(probe.entry, /mocha/)) return false
  const { EventEmitter } = probe.builtin('events')
  const outcomes = { pass: 'passed', fail: 'failed', pending: 'skipped' } as const
  let running: MochaRunner | undefined
  let loading = ''
  // With flags for Node, the command only starts another process.
  let ranOrDelegated = Boolean(process.env.MOCHA_WORKER_ID)
  probe.open()
  if (isCli) probe.markAsRunner()

  probe.tap(EventEmitter.prototype, (emitter, event, data, file) => {
    if (event === 'pre-require') loading = String(file)
    if (event === 'spawn' && !loading) ranOrDelegated = true
    const runner = emitter as MochaRunner
    if (event === 'start' && !running && runner.suite?.root && !process.env.MOCHA_WORKER_ID) {
      running = runner
      ranOrDelegated = true
      probe.add({ runner: 'mocha' })
      probe.detach()
    }
    if (runner !== running) return
    if (event === 'end') {
      if ((runner.stats?.tests ?? 0) < runner.total)
        probe.add({ gap: 'Mocha left tests unrun, as it does after a failed hook or with --bail.' })
      running = undefined
    }
    if (event !== 'pass' && event !== 'fail' && event !== 'pending') return
    const test = data as Runnable
    const suite = test.titlePath()
    const name = suite.pop() ?? ''
    probe.add({
      file: test.file ?? '',
      suite,
      name,
      outcome: test.type === 'hook' ? 'error' : outcomes[event],
    })
  })
  probe.atExit((code) => {
    if (running) probe.add({ gap: 'The process ended while Mocha was still running tests.' })
    if (ranOrDelegated || !(loading || (isCli && code !== 0))) return
    probe.add({ runner: 'mocha' })
    probe.add({ file: loading, suite: [], name: '', outcome: 'error' })
    probe.add({ gap: 'The process ended while Mocha was loading the tests.' })
  })
  return isCli
}

export const mocha: Runner = {
  invokedBy: /\b_?mocha\b/,
  inNode: asSource(inNode),
}
