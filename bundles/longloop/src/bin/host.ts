import type { ChildProcessWithoutNullStreams } from 'node:child_process'
import {
  type Calls,
  type FromRunner,
  listen,
  post,
  type ToRunner,
} from '@longloop/controller/terminal/protocol'
import { spawn } from 'cross-spawn'
import { setUpTerminalProfile, TERMINAL_PROFILE } from 'longloop/dsh/profile'
import { killTree } from 'longloop/kill'
import { clip, clipStart, hasErrno, LongLoopError } from 'longloop/util'
import { report } from './output.ts'

const BOOT_MS = 120_000
/** How long a host that was told to end may take over its handoff. */
const GRACE_MS = 30_000

/** Each dsh empties and rewrites its profile's root file as it boots, so one beside it can read the file empty. */
const LOST_BOOT_RACE = /config file .*[/\\]cordis\.yml/
const BOOT_ATTEMPTS = 5

const NO_DSH = 'There is no dsh on PATH. Install DeepSeek Harness, as the README of dsh-longloop shows.'

/** The message of an uncaught error, which Node prints between a line of source and its stack. */
const withoutStack = (text: string) =>
  clip(/^\w*Error: ([^]*?)\n\s+at /m.exec(text)?.[1] ?? text.trim(), 3000)

const endOf = (child: ChildProcessWithoutNullStreams) =>
  new Promise((resolve, reject) => {
    child.on('error', (error) =>
      reject(hasErrno(error, 'ENOENT') ? new LongLoopError('host', NO_DSH) : error),
    )
    // A process that it left behind can hold its pipes open for ever.
    child.on('exit', () => setTimeout(resolve, 500).unref())
    child.on('close', resolve)
  })

/** A DSH process on the terminal's profile. It ends when this process does, however that happens. */
export class HostProcess {
  #child: ChildProcessWithoutNullStreams
  readonly #boot = setTimeout(() => this.#kill(), BOOT_MS).unref()
  readonly #calls = new Map<number, PromiseWithResolvers<unknown>>()
  readonly #ended: Promise<never>
  /** What was sent before the host was ready, for a second boot to hear too. */
  readonly #sentEarly: object[] = []
  #isReady = false
  #isClosing = false
  #lastWords = ''

  constructor(home: string, installed: string) {
    // dsh loads the `.env` of the folder that it starts in, which therefore must not be the project.
    const cwd = setUpTerminalProfile(home, installed)
    this.#child = this.#spawn(home, cwd)
    this.#ended = this.#supervise(() => this.#spawn(home, cwd))
    this.#ended.catch(() => {})
  }

  async call<Method extends keyof Calls>(
    method: Method,
    args: Parameters<Calls[Method]>[0],
  ): Promise<Awaited<ReturnType<Calls[Method]>>> {
    const id = this.#calls.size
    const reply = Promise.withResolvers<unknown>()
    this.#calls.set(id, reply)
    this.#post({ id, method, args })
    return (await Promise.race([reply.promise, this.#ended])) as Awaited<ReturnType<Calls[Method]>>
  }

  /** Cancels preflight or suspends the Run. Calls in flight are still answered. */
  interrupt(why: string): void {
    this.#post({ interrupt: why } satisfies ToRunner)
    setTimeout(() => this.#kill(), GRACE_MS).unref()
  }

  async close(): Promise<void> {
    this.#isClosing = true
    this.#child.stdin.end()
    const grace = setTimeout(() => this.#kill(), GRACE_MS)
    await this.#ended.catch(() => {})
    clearTimeout(grace)
    this.#child.stdout.destroy()
    this.#child.stderr.destroy()
  }

  #spawn(home: string, cwd: string): ChildProcessWithoutNullStreams {
    // In a process group of its own, Ctrl-C reaches it only as our message, and it has time to write a handoff.
    const options = { cwd, env: { ...process.env, DSH_HOME: home }, detached: true, windowsHide: true }
    const child = spawn('dsh', ['--profile', TERMINAL_PROFILE], options) as ChildProcessWithoutNullStreams
    child.stdin.on('error', () => {})
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.#hear(text))
    listen<FromRunner>(child.stdout, (message) => this.#receive(message))
    for (const message of this.#sentEarly) post(child.stdin, message)
    return child
  }

  /** Rejects with how the host ended. */
  async #supervise(bootAgain: () => ChildProcessWithoutNullStreams): Promise<never> {
    for (let attempt = 1; ; attempt++) {
      await endOf(this.#child)
      const lostRace = !this.#isReady && LOST_BOOT_RACE.test(this.#lastWords)
      if (!lostRace || this.#isClosing || attempt === BOOT_ATTEMPTS) throw this.#earlyEnd()
      this.#lastWords = ''
      this.#child = bootAgain()
    }
  }

  #post(message: object): void {
    if (!this.#isReady) this.#sentEarly.push(message)
    post(this.#child.stdin, message)
  }

  #receive(message: FromRunner): void {
    if ('ready' in message) {
      this.#isReady = true
      clearTimeout(this.#boot)
      this.#hear(this.#lastWords)
    } else if ('step' in message) report(`Preflight: ${message.step}`)
    else if ('failure' in message)
      this.#calls.get(message.id)?.reject(new LongLoopError(message.failure.code, message.failure.message))
    else this.#calls.get(message.id)?.resolve(message.value)
  }

  /** What the host says while it boots is held back, to be the error if it never does. */
  #hear(text: string): void {
    if (!this.#isReady) this.#lastWords = clipStart(this.#lastWords + text, 100_000)
    else if (text.trim()) report(withoutStack(text))
  }

  #earlyEnd(): LongLoopError {
    const how = this.#child.signalCode ?? `exit ${this.#child.exitCode}`
    if (this.#isReady) return new LongLoopError('internal', `dsh ended unexpectedly (${how}).`)
    return new LongLoopError('host', `dsh did not start (${how}).\n${withoutStack(this.#lastWords)}`.trim())
  }

  #kill(): void {
    if (this.#child.exitCode === null && this.#child.signalCode === null) killTree(this.#child)
  }
}
