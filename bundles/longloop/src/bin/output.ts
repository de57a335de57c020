import { stripVTControlCharacters } from 'node:util'

/** Objectives, test output and the model's words must not be able to redraw or retitle a terminal. */
const inert = (text: string) => stripVTControlCharacters(text).replaceAll(/(?![\n\t])\p{Cc}/gu, '')

// A reader that leaves early, as `head` does, is no reason to drop a Run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})

/** The command's result. Exact when piped, so that a diff can be applied. */
export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? inert(text) : text}\n`)
}

/** Progress and errors. */
export function report(text: string): void {
  process.stderr.write(`${inert(text)}\n`)
}
