import { Worker } from 'node:worker_threads'
import { LongLoopError } from 'longloop/util'
import type { Answer, Call } from './worker.ts'

/** Long enough to keep the stat cache in memory through a slow round. */
const IDLE_MS = 10 * 60_000
const ENTRY = new URL(import.meta.url.endsWith('.ts') ? './worker.ts' : './worker.js', import.meta.url)

/** A worker thread that starts when it is called, and holds its process open only while it works. */
export class Thread {
  readonly #workerData: unknown
  readonly #waiting = new Map<number, PromiseWithResolvers<unknown>>()
  #worker?: Worker
  #idle?: NodeJS.Timeout
  #calls = 0

  constructor(workerData: unknown) {
    this.#workerData = workerData
  }

  call(name: Call['name'], args: unknown[]): Promise<unknown> {
    const worker = (this.#worker ??= this.#start())
    const reply = Promise.withResolvers<unknown>()
    const id = ++this.#calls
    worker.postMessage({ id, name, args } satisfies Call)
    this.#waiting.set(id, reply)
    clearTimeout(this.#idle)
    worker.ref()
    return reply.promise
  }

  async close(): Promise<void> {
    while (this.#waiting.size > 0)
      await Promise.allSettled([...this.#waiting.values()].map(({ promise }) => promise))
    const worker = this.#worker
    this.#worker = undefined
    clearTimeout(this.#idle)
    await worker?.terminate()
  }

  #start(): Worker {
    // A small young generation keeps a walk's short-lived `Stats` from swelling the heap.
    const worker = new Worker(ENTRY, {
      workerData: this.#workerData,
      execArgv: [],
      resourceLimits: { maxYoungGenerationSizeMb: 8 },
    })
    worker.on('message', (answer: Answer) => {
      const reply = this.#waiting.get(answer.id)
      this.#waiting.delete(answer.id)
      if ('failure' in answer) reply?.reject(new LongLoopError(answer.failure.code, answer.failure.message))
      else reply?.resolve(answer.value)
      if (this.#waiting.size > 0) return
      worker.unref()
      this.#idle = setTimeout(() => void this.close(), IDLE_MS).unref()
    })
    worker.on('error', (error) => {
      this.#worker = undefined
      for (const { reject } of this.#waiting.values()) reject(error)
      this.#waiting.clear()
    })
    return worker
  }
}
