import { createInterface } from 'node:readline'
import type { Readable, Writable } from 'node:stream'
import type { Caller, Control, StartOptions } from 'longloop'
import type { Feature } from 'longloop/dsh/features'
import type { Run } from 'longloop/run'
import type { ContractInput, IntentInput } from 'longloop/schema'
import type { Failure } from 'longloop/util'

/** What the `longloop` command asks of the host that it started. */
export interface Calls {
  start(args: {
    caller: Caller
    contract: ContractInput
    options: Omit<StartOptions, 'signal'>
  }): Promise<Run>
  send(args: { caller: Caller; intent: IntentInput; id?: string }): ReturnType<Control['send']>
  verify(args: { caller: Caller; contract?: ContractInput }): ReturnType<Control['verify']>
  /** The Run as this host left it, once it drives it no more. */
  settle(args: { id: string }): Promise<Run>
  describe(args: object): Promise<{ model: string; features: Feature[]; started: boolean }>
}

export type ToRunner =
  | {
      [Method in keyof Calls]: { id: number; method: Method; args: Parameters<Calls[Method]>[0] }
    }[keyof Calls]
  | { interrupt: string }

export type FromRunner =
  | { ready: true }
  /** A step of preflight has begun. */
  | { step: string }
  | { id: number; value: unknown }
  | { id: number; failure: Failure }

// The two talk over the host's stdin and stdout, which pass through any wrapper script on any platform.
// This character, which JSON text never holds, tells a message from whatever else the host prints.
const MARK = '\x1e'

export function post<Message>(stream: Writable, message: Message): void {
  // readline would end a line at either of these.
  const text = JSON.stringify(message).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029')
  stream.write(`${MARK}${text}\n`)
}

/** Calls `receive` for each message. The reader closes when the other side does, however it ends. */
export function listen<Message>(stream: Readable, receive: (message: Message) => void) {
  return createInterface({ input: stream }).on('line', (line) => {
    const mark = line.lastIndexOf(MARK)
    // A sender that is killed can leave half a message.
    if (mark >= 0 && !stream.readableEnded) receive(JSON.parse(line.slice(mark + 1)) as Message)
  })
}
