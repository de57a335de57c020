#!/usr/bin/env node
// This file runs on any Node, so that it can say which is needed before newer code is loaded.
import { existsSync } from 'node:fs'
import { enableCompileCache } from 'node:module'
import { dirname, join } from 'node:path'
import { dshHome, storeRoot } from 'longloop/store/home'

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number)
const argv = process.argv.slice(2)

async function start(): Promise<void> {
  const store = storeRoot(dshHome())
  // Not in Node's default place, the temp folder, where an agent could plant code.
  if (existsSync(store)) enableCompileCache(join(store, 'compiled'))
  const { main } = await import('./bin/main.ts')
  process.exitCode = await main(argv, dirname(import.meta.dirname))
}

if (major >= 24 || (major === 22 && minor >= 19)) void start()
else {
  const message = `LongLoop and DSH need Node 22.19, or 24 and later. This is Node ${process.versions.node}.`
  process.stderr.write(`longloop: ${message}\n`)
  if (argv.includes('--json'))
    process.stdout.write(`${JSON.stringify({ error: { code: 'host', message } })}\n`)
  process.exitCode = 2
}
