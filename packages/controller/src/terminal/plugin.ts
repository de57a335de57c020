import { once } from 'node:events'
import { hasBooted } from 'longloop/dsh/boot'
import { type Context, definePlugin } from 'longloop/dsh/plugin'
import { exitHost } from 'longloop/dsh/terminal'
import { failureOf } from 'longloop/util'
import { type FromRunner, listen, post, type ToRunner } from './protocol.ts'
import { Runner } from './runner.ts'

const tell = (message: FromRunner) => post(process.stdout, message)

/** Serves the `longloop` command until it closes our stdin, which its death does too. */
async function serve(ctx: Context): Promise<void> {
  if (!(await hasBooted(ctx))) return
  const runner = new Runner(ctx, (step) => tell({ step }))
  const inFlight = new Set<Promise<void>>()

  async function answer(message: ToRunner): Promise<void> {
    if ('interrupt' in message) return runner.interrupt(message.interrupt)
    const { id, method, args } = message
    try {
      tell({ id, value: await runner[method](args as never) })
    } catch (error) {
      tell({ id, failure: failureOf(error) })
    }
  }

  const input = listen<ToRunner>(process.stdin, (message) => {
    const work = answer(message)
      .catch(complain)
      .finally(() => inFlight.delete(work))
    inFlight.add(work)
  })
  tell({ ready: true })
  await once(input, 'close')
  await Promise.all([runner.close().catch(complain), ...inFlight])
  exitHost(ctx)
}

function complain(error: unknown): void {
  process.stderr.write(`LongLoop: ${failureOf(error).message}\n`)
}

/** The row that only the terminal's profile has. It injects nothing, so that it can say what else failed to start. */
export default definePlugin({
  name: 'longloop-terminal',
  inject: [],
  apply(ctx) {
    // With the command gone nobody reads these, and there is still a handoff to write.
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
    serve(ctx).catch(complain)
  },
})
