import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { isatty } from 'node:tty'
import { execute, type Reply } from '@longloop/command'
import { type CommandName, parseArgv, type Request } from '@longloop/command/grammar'
import type { State } from 'longloop/run'
import { canonical, dshHome, Store } from 'longloop/store'
import { failureOf, LongLoopError } from 'longloop/util'
import type { TerminalScene } from './drive.ts'
import { print, report } from './output.ts'
import { TerminalRuns } from './runs.ts'

const EXIT = { ok: 0, internal: 1, refused: 2, exhausted: 3, no: 4, stopped: 5 }
const EXIT_BY_STATE: Partial<Record<State, number>> = {
  done: EXIT.ok,
  exhausted: EXIT.exhausted,
  blocked: EXIT.no,
}

const DRIVING: CommandName[] = ['start', 'resume', 'confirm']

async function dispatch(request: Request, scene: TerminalScene, installed: string): Promise<Reply> {
  if (DRIVING.includes(request.command)) return (await import('./drive.ts')).drive(request, scene)
  if (request.command === 'audit') return (await import('./audit.ts')).audit(request, scene)
  if (request.command === 'doctor') return (await import('./doctor.ts')).doctor(scene)
  if (request.command !== 'version') return execute(request, scene)
  const { version } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8')) as { version: string }
  return { text: version, json: { version } }
}

/** Turns signals into an orderly stop. Repeats change nothing: npm and shells often deliver one twice. */
function catchSignals(interrupted: AbortController, runs: TerminalRuns): void {
  // Node undoes what nohup does, which also leaves no output on a terminal.
  const isDetached = ![1, 2].some(isatty)
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(name, () => {
      if (interrupted.signal.aborted || (name === 'SIGHUP' && isDetached)) return
      const why = `The longloop command received ${name}.`
      report(`Stopping on ${name}.`)
      interrupted.abort(new LongLoopError('refused', why))
      runs.interrupt(why)
    })
  }
}

/** Runs the `longloop` command of the bundle at `installed`, and returns its exit code. */
export async function main(argv: string[], installed: string): Promise<number> {
  const wantsJson = argv.slice(0, argv.includes('--') ? argv.indexOf('--') : undefined).includes('--json')
  const runs = new TerminalRuns(new Store(dshHome()), installed)
  const interrupted = new AbortController()
  const { signal } = interrupted
  try {
    const request = parseArgv(argv)
    const drives = DRIVING.includes(request.command)
    if (drives || request.command === 'verify') catchSignals(interrupted, runs)
    const canAsk = drives && Boolean(process.stdin.isTTY && process.stderr.isTTY)
    const caller = { workspace: canonical(process.cwd()), canAsk }
    const reply = await dispatch(request, { runs, caller, surface: 'terminal', signal }, installed)
    print(wantsJson ? JSON.stringify(reply.json) : reply.text)
    if (drives) return (reply.run && EXIT_BY_STATE[reply.run.state]) ?? EXIT.stopped
    return reply.negative ? EXIT.no : EXIT.ok
  } catch (error) {
    const failure = signal.aborted ? { ...failureOf(signal.reason), code: 'interrupted' } : failureOf(error)
    report(`longloop: ${failure.message}`)
    if (wantsJson) print(JSON.stringify({ error: failure }))
    if (signal.aborted) return EXIT.stopped
    return failure.code === 'internal' ? EXIT.internal : EXIT.refused
  } finally {
    await runs.close()
  }
}
