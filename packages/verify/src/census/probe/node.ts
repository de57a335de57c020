import type { RunnerName } from '../census.ts'
import { KEYS, type Line } from './seals.ts'

/** What a runner's hook can use inside a check's process. */
export interface Probe extends Pick<ProbeConfig, 'keepGoing'> {
  builtin: typeof process.getBuiltinModule
  importFile: (path: string) => Promise<Record<string, unknown>>
  /** The real path of the process's main file. */
  entry: string
  /** A file's text, or nothing if it cannot be read. */
  textOf: (path: string) => string
  /** Whether a file of the project, not of a dependency, imports a module whose name matches. */
  imports: (path: string, name: RegExp) => boolean
  /** A folder for temporary files. */
  folder: string
  /** Takes a key, once. From here on the process owes a report, which is written when it exits. */
  open: (runner?: RunnerName) => void
  add: (line: Line) => void
  /** Says that the process does nothing but run tests. A script that calls a runner may exit with steps left to take. */
  markAsRunner: () => void
  /** Runs `last` at exit, just before the report is sealed. */
  atExit: (last: (code: number) => void) => void
  /** Takes the instruments out of the environment, so that runners which the tests start are not counted. */
  detach: () => void
  /** Calls `listener` with every event of every emitter that inherits from `prototype`. */
  tap: (
    prototype: NodeJS.EventEmitter,
    listener: (emitter: object, event: unknown, ...data: unknown[]) => void,
  ) => void
}

export interface ProbeConfig {
  folder: string
  /** The text that was put at the start of each variable, and what separates it from the rest. */
  added: Record<string, [text: string, separator: string]>
  /** A runner that finished and reported failures exits 0, so that the steps after it run. */
  keepGoing?: boolean
}

type AnyFunction = (...args: never[]) => unknown

/**
 * An expression that gives `main` in another process. It and its helpers travel as text,
 * so they may use only each other, their arguments and globals.
 */
export const asSource = (main: AnyFunction, ...helpers: AnyFunction[]) =>
  `(() => {\n${helpers.map(String).join('\n')}\nreturn ${String(main)}\n})()`

function tap(...[prototype, listener]: Parameters<Probe['tap']>): void {
  const emit = Reflect.get(prototype, 'emit')
  prototype.emit = function (this: NodeJS.EventEmitter, ...args: Parameters<typeof emit>) {
    listener(this, ...args)
    return emit.apply(this, args)
  }
}

/** Runners set their exit code in listeners of their own, so this comes after all of those. */
function exitCleanIf(isDue: () => boolean): void {
  const emit = Reflect.get(process, 'emit') as NodeJS.EventEmitter['emit']
  Reflect.set(process, 'emit', (event: string, ...args: unknown[]) => {
    const wasHeard = emit.call(process, event, ...args)
    if (event === 'exit' && isDue()) process.exitCode = 0
    return wasHeard
  })
}

function makeProbe(
  load: NodeJS.Require,
  importUrl: (url: string) => Promise<Record<string, unknown>>,
  { folder, added, keepGoing, keys }: ProbeConfig & { keys: typeof KEYS },
): Probe {
  const builtin = load as Probe['builtin']
  // Copied now, since tests replace these.
  const fs = { ...builtin('fs') }
  const { stringify } = JSON
  const lastSteps: ((code: number) => void)[] = []
  let text = ''
  let opened = false
  let isRunner = false
  let hasFailures = false
  let hasGaps = false

  const attempt = <Value>(step: () => Value) => {
    try {
      return step()
    } catch {
      return undefined
    }
  }
  const textOf = (path: string) => attempt(() => fs.readFileSync(path, 'utf8')) ?? ''

  function add(line: Line) {
    text += `${stringify(line)}\n`
    hasFailures ||= 'outcome' in line && (line.outcome === 'failed' || line.outcome === 'error')
    hasGaps ||= 'gap' in line
  }

  if (keepGoing) exitCleanIf(() => isRunner && hasFailures && !hasGaps)

  function open(runner?: RunnerName) {
    if (opened) return
    opened = true
    const { createHmac, randomInt } = builtin('crypto')
    for (let tries = 0; tries < 1000; tries++) {
      const slot = randomInt(keys.count)
      const report = attempt(() => fs.openSync(`${folder}/reports/${slot}`, 'wx'))
      if (report === undefined) continue
      const key = Buffer.alloc(keys.bytes)
      const keyFile = fs.openSync(`${folder}/keys`, 'r+')
      fs.readSync(keyFile, key, 0, keys.bytes, slot * keys.bytes)
      fs.writeSync(keyFile, Buffer.alloc(keys.bytes), 0, keys.bytes, slot * keys.bytes)
      fs.closeSync(keyFile)
      const head = runner ? `${stringify({ runner })}\n` : ''
      const signature = createHmac('sha256', key).update(head)
      fs.writeSync(report, head)
      process.once('exit', (code) =>
        attempt(() => {
          for (const step of lastSteps) step(code)
          fs.writeFileSync(report, `${text}${signature.update(text).digest('hex')}\n`)
        }),
      )
      return
    }
  }

  return {
    builtin,
    folder,
    keepGoing,
    markAsRunner: () => void (isRunner = true),
    open,
    add,
    entry: attempt(() => load.resolve(process.argv[1] ?? '')) ?? '',
    importFile: (path) => importUrl(builtin('url').pathToFileURL(path).href),
    textOf,
    imports: (path, { source }) =>
      !/[\\/]node_modules[\\/]/.test(path) &&
      new RegExp(`(from|import|import\\(|require\\()\\s*['"](${source})['"]`).test(textOf(path)),
    atExit: (step) => void lastSteps.push(step),
    detach() {
      for (const [name, [piece, separator]] of Object.entries(added)) {
        const rest = process.env[name]
          ?.replaceAll(piece + separator, '')
          .replaceAll(separator + piece, '')
          .replaceAll(piece, '')
        if (rest) process.env[name] = rest
        else delete process.env[name]
      }
    },
    tap,
  }
}

const probeSource = (config: ProbeConfig) =>
  `${asSource(makeProbe, tap, exitCleanIf)}(require, (url) => import(url), ${JSON.stringify({ ...config, keys: KEYS })})`

/** A file for `--require` that offers the process to each hook until one takes it. */
export const preloadSource = (config: ProbeConfig, hooks: string[]) => `'use strict'
if (require('node:worker_threads').isMainThread) {
  const probe = ${probeSource(config)}
  ;[${hooks.join(',\n')}].some((hook) => hook(probe))
}
`

export const wrapperSource = (config: ProbeConfig, main: string) =>
  `'use strict'
const probe = ${probeSource(config)}
probe.markAsRunner()
;${main}(probe, process.argv.slice(2))
`
