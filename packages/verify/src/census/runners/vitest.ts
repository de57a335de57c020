import { asSource, type Probe } from '../probe/node.ts'
import type { Runner } from './runner.ts'

interface Task {
  name: string
  mode: string
  filepath?: string
  tasks?: Task[]
  result?: { state: string; errors?: unknown[] }
}
interface Vitest {
  state: { getFiles(): Task[]; getUnhandledErrors(): unknown[] }
  isCancelling?: boolean
  config?: { coverage?: { reportOnFailure?: boolean } }
}
type Methods = Record<string, ((this: { ctx?: Vitest }, ...args: unknown[]) => unknown) | undefined>

/** Reads Vitest's own state as it exits. A `--reporter` flag would replace the reporters in the project's config. */
function inNode(probe: Probe): boolean {
  const isCli = /[\\/]vitest[\\/](vitest\.mjs|dist[\\/]cli\.m?js)$/.test(probe.entry)
  if (!isCli && !probe.imports(probe.entry, /vitest\/(node|vitest\.mjs)/)) return false
  if (isCli) probe.markAsRunner()
  const Module = probe.builtin('module')
  const paths = probe.builtin('path')
  const instances = new Set<Vitest>()

  function found(vitest: Vitest | undefined) {
    if (!vitest?.state) return
    instances.add(vitest)
    if (probe.keepGoing && vitest.config?.coverage) vitest.config.coverage.reportOnFailure = true
    probe.open('vitest')
    probe.detach()
  }

  // Every built-in reporter is handed the Vitest instance, and so is the sequencer.
  async function intercept() {
    const dist = paths.join(
      paths.dirname(Module.createRequire(probe.entry).resolve('vitest/package.json')),
      'dist',
    )
    const api = await probe.importFile(paths.join(dist, 'node.js'))
    const reporters = api.ReportersMap ? {} : await probe.importFile(paths.join(dist, 'reporters.js'))
    for (const [name, value] of Object.entries({ ...api, ...reporters })) {
      const method = name === 'BaseSequencer' ? 'sort' : name.endsWith('Reporter') && 'onInit'
      const prototype = (value as { prototype?: Methods } | undefined)?.prototype
      const original = method && prototype?.[method]
      if (!original) continue
      prototype[method] = function (...args) {
        found(method === 'sort' ? this.ctx : (args[0] as Vitest))
        return original.apply(this, args)
      }
    }
  }

  function walk(task: Task, file: string, path: string[]) {
    const state = task.result?.state ?? task.mode
    if (task.tasks) {
      if (task.result?.errors?.length) probe.add({ file, suite: path, name: '', outcome: 'error' })
      for (const child of task.tasks) walk(child, file, [...path, child.name])
      return
    }
    const outcome = state === 'pass' ? 'passed' : state === 'fail' ? 'failed' : 'skipped'
    probe.add({ file, suite: path.slice(0, -1), name: task.name, outcome })
    if (state === 'run' || state === 'queued')
      probe.add({ gap: `Vitest did not finish the tests of ${file}.` })
  }

  probe.atExit(() => {
    for (const { state, isCancelling } of instances) {
      for (const file of state.getFiles()) walk(file, file.filepath ?? file.name, [])
      if (state.getUnhandledErrors().length > 0)
        probe.add({ file: '', suite: [], name: '', outcome: 'error' })
      if (isCancelling) probe.add({ gap: 'Vitest stopped early, as it does with --bail.' })
    }
  })

  const runMain = Module.runMain
  const start = (main?: string) =>
    void intercept()
      .catch(() => {})
      .then(() => runMain(main))
  Object.assign(Module, { runMain: start })
  return true
}

export const vitest: Runner = {
  invokedBy: /\bvitest\b/,
  hadMoreToDo: /Coverage enabled with/,
  inNode: asSource(inNode),
}
