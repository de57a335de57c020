import { asSource, type Probe } from '../probe/node.ts'
import type { Runner } from './runner.ts'

interface FileResult {
  testFilePath: string
  testExecError?: unknown
  testResults: { ancestorTitles: string[]; title: string; status: string }[]
}
interface Totals {
  numTotalTestSuites: number
  testResults: FileResult[]
}
type Exports = Record<string, (...args: unknown[]) => unknown>

/** Wraps two of Jest's own functions as they load, which also covers tools that call Jest, such as react-scripts. */
function inNode(probe: Probe): boolean {
  const Module = probe.builtin('module') as unknown as { _load(request: string, ...rest: unknown[]): Exports }
  if (
    /[\\/](jest(-cli)?[\\/]bin[\\/]jest|(react-scripts|craco[\\/]dist)[\\/]scripts[\\/]test)\.js$/.test(
      probe.entry,
    )
  )
    probe.markAsRunner()
  const runs = new Set<Totals>()
  let crashed = false
  function start() {
    probe.open('jest')
    probe.detach()
    process.on(
      'uncaughtExceptionMonitor',
      () => (crashed ||= process.listenerCount('uncaughtException') === 0),
    )
  }
  const before: Record<string, [name: string, step: (first: unknown) => void]> = {
    '@jest/core': ['runCLI', start],
    '@jest/test-result': ['addResult', (totals) => runs.add(totals as Totals)],
  }

  const load = Reflect.get(Module, '_load')
  Module._load = function (request, ...rest) {
    const exports = load.call(this, request, ...rest)
    if (!request.startsWith('@jest/')) return exports
    const [name, step] = before[request] ?? []
    if (!name || !step) return exports
    const value = (...args: unknown[]) => (step(args[0]), exports[name]?.(...args))
    return Object.defineProperties(
      {},
      { ...Object.getOwnPropertyDescriptors(exports), [name]: { value, enumerable: true } },
    )
  }

  probe.atExit(() => {
    if (crashed) probe.add({ gap: 'Jest crashed on an error that nothing caught.' })
    for (const { numTotalTestSuites, testResults } of runs) {
      if (testResults.length < numTotalTestSuites)
        probe.add({ gap: 'Jest stopped before it had run every file.' })
      for (const { testFilePath: file, testExecError, testResults: tests } of testResults) {
        if (testExecError) probe.add({ file, suite: [], name: '', outcome: 'error' })
        for (const { ancestorTitles: suite, title: name, status } of tests)
          probe.add({
            file,
            suite,
            name,
            outcome: status === 'passed' || status === 'failed' ? status : 'skipped',
          })
      }
    }
  })
  return false
}

export const jest: Runner = {
  invokedBy: /\bjest\b|\b(react-scripts|craco) test\b/,
  inNode: asSource(inNode),
}
