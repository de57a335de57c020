#!/usr/bin/env node
// This file runs on any Node, so that it can say which is needed before newer code is loaded.
import { dirname } from 'node:path'
import { fileURLToPath } from 'node:url'

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
const argv = process.argv.slice(2)

if (major >= 24 || (major === 22 && minor >= 19)) {
  const { main } = await import('./bin/main.ts')
  process.exitCode = await main(argv, dirname(dirname(fileURLToPath(import.meta.url))))
} else {
  const message = `LongLoop and DSH need Node 22.19, or 24 and later. This is Node ${process.versions.node}.`
  process.stderr.write(`longloop: ${message}\n`)
  if (argv.includes('--json'))
    process.stdout.write(`${JSON.stringify({ error: { code: 'host', message } })}\n`)
  process.exitCode = 2
}
