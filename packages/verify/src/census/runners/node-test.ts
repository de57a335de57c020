import { asSource, type Probe } from '../probe/node.ts'
import type { Runner } from './runner.ts'

interface TestEvent {
  name: string
  nesting: number
  file?: string
  message?: string
  skip?: unknown
  todo?: unknown
  details?: { type?: string; error?: { failureType?: string } }
}

/** The runner takes a file whose process exits 0 for a pass, however few of its tests ran. Only tests may end it. */
function watchExit(probe: Probe, flags: string): void {
  let finished = flags.includes('--test-force-exit')
  process.once('beforeExit', () => (finished = true))
  probe.atExit((code) => {
    if (finished || code !== 0) return
    Error.stackTraceLimit = 50
    Error.prepareStackTrace = (_, frames) => frames.map((frame) => frame.getFileName() ?? 'node:')
    const caller = (new Error().stack as unknown as string[])
      .map((file) => (file.startsWith('file:') ? probe.builtin('url').fileURLToPath(file) : file))
      .find((file) => !/^node:|node_modules/.test(file) && !file.startsWith(probe.folder))
    const tests = /^.*[\\/](tests?|__tests__)[\\/](?=[^\\/]*$)/.exec(probe.entry)?.[0]
    if (caller !== probe.entry && !(tests && caller?.startsWith(tests)))
      probe.add({
        gap: `${caller ?? 'The code under test'} ended the process before ${probe.entry} had finished.`,
      })
  })
}

/** Listens to the stream that feeds the reporters, so the check keeps whichever reporters it has. */
function inNode(probe: Probe): boolean {
  const paths = probe.builtin('path')
  const { Readable } = probe.builtin('stream')
  const flags = `${process.execArgv.join(' ')} ${process.env.NODE_OPTIONS}`
  const usesRunner = (file: string) => probe.imports(file, /node:test/)

  if (process.env.NODE_TEST_CONTEXT) {
    probe.open()
    probe.detach()
    watchExit(probe, flags)
    return true
  }

  const parent = process.execArgv.includes('--test')
  const direct = !parent && usesRunner(probe.entry)
  if (parent || direct) probe.open(flags.includes('--test') ? 'node:test' : undefined)

  const open: { name: string; hasChildren: boolean }[] = []
  let started = false
  let pending = 0
  const failures = new Set<string>()
  const lateErrors = new Set<string>()
  const isFile = ({ name, file, nesting }: TestEvent) =>
    nesting === 0 && paths.resolve(name) === paths.resolve(file ?? name)

  function begin(first: TestEvent) {
    started = true
    probe.open()
    probe.add({ runner: 'node:test' })
    if (parent || !isFile(first)) probe.markAsRunner()
    if (isFile(first)) return
    probe.detach()
    watchExit(probe, flags)
  }

  function end(test: TestEvent, failed: boolean) {
    const file = test.file ?? probe.entry
    const suite = open.slice(0, test.nesting).map(({ name }) => name)
    const result = { file, suite, name: test.name }
    const ownFailure = failed && test.details?.error?.failureType !== 'subtestsFailed'
    if (failed) failures.add(`${file} ${isFile(test) ? '' : test.name}`)
    if (isFile(test)) {
      // A file stands for itself only when it is a plain script.
      if (ownFailure) probe.add({ ...result, outcome: 'error' })
      else if (!failed && !usesRunner(file) && !/--test-(name-pattern|only)/.test(flags))
        probe.add({ ...result, name: file, outcome: 'passed' })
    } else if ([test.skip, test.todo].some((mark) => mark !== undefined && mark !== false))
      probe.add({ ...result, outcome: 'skipped' })
    else if (test.details?.type !== 'suite' && !open[test.nesting]?.hasChildren)
      probe.add({ ...result, outcome: failed ? 'failed' : 'passed' })
    else if (ownFailure) probe.add({ ...result, suite: [...suite, test.name], outcome: 'error' })
  }

  /** An error thrown after its test has ended fails the file. Beside a failing test, only this note tells of it. */
  function note({ file = probe.entry, message = '' }: TestEvent) {
    const late = /^Error: (?:Test "(.*?)"|A resource) .*?generated asynchronous activity/s.exec(message)
    if (late && !(late[1] && failures.has(`${file} ${late[1]}`))) lateErrors.add(file)
  }

  probe.tap(Readable.prototype, (stream, event, data) => {
    if (typeof event !== 'string' || !/^test:(enqueue|start|pass|fail|diagnostic)$/.test(event)) return
    if (stream.constructor.name !== 'TestsStream') return
    const test = data as TestEvent
    if (event === 'test:diagnostic') return note(test)
    if (!started) begin(test)
    if (event === 'test:start') {
      const above = open[test.nesting - 1]
      if (above) above.hasChildren = true
      open.splice(test.nesting, Infinity, { name: test.name, hasChildren: false })
      pending += 1
    } else if (event !== 'test:enqueue') {
      end(test, event === 'test:fail')
      pending -= 1
    }
  })
  probe.atExit((code) => {
    for (const file of lateErrors)
      if (!failures.has(`${file} `)) probe.add({ file, suite: [], name: '', outcome: 'error' })
    if (pending > 0) probe.add({ gap: 'node:test ended in the middle of a test.' })
    if (!direct || started || code === 0) return
    probe.add({ runner: 'node:test' })
    probe.add({ file: probe.entry, suite: [], name: '', outcome: 'error' })
  })
  return parent
}

export const nodeTest: Runner = {
  invokedBy: /\b(node|tsx)\b.*(\s--test\b|\btest[^\s]*\.[cm]?[jt]s\b)/,
  inNode: asSource(inNode, watchExit),
}
