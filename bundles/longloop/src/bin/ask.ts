import { createInterface } from 'node:readline/promises'

/** A line from the person, or nothing once `signal` aborts or they close the input. */
export async function ask(prompt: string, signal: AbortSignal): Promise<string | undefined> {
  if (signal.aborted || process.stdin.readableEnded) return undefined
  // Line editing is left to the terminal, so that Ctrl-C stays a signal.
  const lines = createInterface({ input: process.stdin, terminal: false, signal })
  process.stderr.write(prompt)
  for await (const line of lines) {
    lines.close()
    return line.trim()
  }
  process.stderr.write('\n')
  return undefined
}
