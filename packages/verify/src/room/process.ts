import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { constants } from 'node:os'
import { delimiter } from 'node:path'
import { setTimeout as delay } from 'node:timers/promises'
import { killTree } from 'longloop/kill'
import type { Command } from 'longloop/schema'
import { CHECK_SHELL } from '../shell/index.ts'
import { systemFolders, systemProgram } from '../tree/paths.ts'
import { killMarked } from './strays.ts'

const WINDOWS = process.platform === 'win32'
const MARK = 'LONGLOOP_CHECK'
/** How long a process that escaped may hold the output open. */
const DRAIN_MS = 3000
const MAX_TIMER_MS = 2 ** 31 - 1

/**
 * Runs first inside the sandbox. It reports on descriptor 3 that the sandbox started, and leaves a watcher
 * there that ends the process group should LongLoop itself be killed. The sandbox may have a /tmp of its own.
 */
const LAUNCHER =
  '/bin/mkdir -p "$TMPDIR"; echo >&3; ( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec "$@" 3>&-'

function inShell(line: string, root: string): string[] {
  const { program, fallback } = CHECK_SHELL
  return [
    systemProgram(program, root) ?? systemProgram(fallback, root) ?? fallback,
    ...CHECK_SHELL.argumentsFor(line),
  ]
}

/** These decide what code a program loads. The sandbox's own program runs unconfined, so it must not get them. */
const LOADS_CODE = /^(PATH|(DY)?LD_\w+|NODE_(OPTIONS|PATH))$/

/** What to hand to a sandbox, and the environment to start that sandbox in, so that `command` runs with `env`. */
export function prepare(
  command: Command,
  env: Record<string, string>,
  root: string,
): Pick<Launch, 'argv' | 'env'> {
  const argv = typeof command === 'string' ? inShell(command, root) : command
  if (WINDOWS) return { argv, env }
  const { inner = [], outer = [] } = Object.groupBy(Object.entries(env), ([name]) =>
    LOADS_CODE.test(name) ? 'inner' : 'outer',
  )
  return {
    argv: ['/usr/bin/env', ...inner.map((pair) => pair.join('=')), '/bin/sh', '-c', LAUNCHER, 'sh', ...argv],
    env: { ...Object.fromEntries(outer), PATH: systemFolders(root).join(delimiter) },
  }
}

export interface Launch {
  /** From `prepare`, inside a sandbox. */
  argv: string[]
  cwd: string
  env: Record<string, string>
  timeoutMs: number
  signal: AbortSignal | undefined
  /** Whether a process can outlive the sandbox, and so has to be searched for. */
  leaky: boolean
  onOutput: (text: string, stream: 'stdout' | 'stderr') => void
}

export interface Ending {
  started: boolean
  timedOut: boolean
  exitCode: number
}

/** Resolves once the command and all that it started have ended. */
export async function launch({
  argv,
  cwd,
  env,
  timeoutMs,
  signal,
  leaky,
  onOutput,
}: Launch): Promise<Ending> {
  const [program = '', ...args] = argv
  const mark = randomUUID()
  const child = spawn(program, args, {
    cwd,
    env: { ...env, [MARK]: mark },
    detached: !WINDOWS,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
  })
  const ending: Ending = { started: WINDOWS && child.pid !== undefined, timedOut: false, exitCode: 0 }
  const stop = () => killTree(child)
  let failure: { error: unknown } | undefined
  for (const stream of ['stdout', 'stderr'] as const)
    child[stream]?.setEncoding('utf8').on('data', (text: string) => {
      try {
        onOutput(text, stream)
      } catch (error) {
        failure ??= { error }
        stop()
      }
    })
  child.stdio[3]?.on('data', () => (ending.started = true)).on('error', stop)
  const closed = new Promise((resolve) => child.once('close', resolve))
  const timer = setTimeout(
    () => {
      ending.timedOut = true
      stop()
    },
    Math.min(timeoutMs, MAX_TIMER_MS),
  )
  signal?.addEventListener('abort', stop)

  ending.exitCode = await new Promise<number>((resolve) => {
    child.once('exit', (code, name) => resolve(code ?? 128 + (name ? constants.signals[name] : 0)))
    child.once('error', ({ message }) => {
      onOutput(message, 'stderr')
      resolve(1)
    })
  })
  clearTimeout(timer)
  signal?.removeEventListener('abort', stop)
  stop()
  if (leaky) await killMarked(mark)
  await Promise.race([closed, delay(DRAIN_MS, undefined, { ref: false })])
  for (const stream of child.stdio) stream?.destroy()
  if (failure) throw failure.error
  return ending
}
