import { posix } from 'node:path'
import type { Outcome } from '../census.ts'
import { asSource, type Probe } from '../probe/node.ts'
import { readRoomText } from '../stream-file.ts'
import type { Runner } from './runner.ts'

interface Transcript {
  results: { path: string; outcome: Outcome }[]
  /** The log lines of each test that has started and not ended. */
  running: Map<string, string[]>
  /** Takes a line of verbose output, and returns what Go would have printed for it without `-v`. */
  read: (line: string) => string
}

function transcribe(): Transcript {
  const results: Transcript['results'] = []
  const running: Transcript['running'] = new Map()
  let current: string[] | undefined
  let inLog = false

  function read(line: string): string {
    inLog = /^ {4}\S+:\d+: /.test(line) || (inLog && line.startsWith('        '))
    if (current && inLog) {
      current.push(line)
      return ''
    }
    const [, before = '', step, started] = /^(.*?)=== (RUN|PAUSE|CONT|NAME) +(\S*)$/s.exec(line) ?? []
    if (started !== undefined) {
      if (step === 'RUN') running.set(started, [])
      current = running.get(started)
      return before
    }
    const [, lead = '', verdict, path = ''] = /^(.*?)--- (PASS|FAIL|SKIP): (\S+) \(.*\)$/s.exec(line) ?? []
    const log = running.get(path)
    if (!log) return `${line}\n`
    running.delete(path)
    results.push({ path, outcome: verdict === 'PASS' ? 'passed' : verdict === 'FAIL' ? 'failed' : 'skipped' })
    const indent = lead.trim() ? '' : lead
    return verdict === 'FAIL'
      ? `${line}\n${log.map((each) => `${indent}${each}\n`).join('')}`
      : lead.slice(indent.length)
  }
  return { results, running, read }
}

/** A test with subtests is their suite, and counts only if it failed by itself. */
function addResults(probe: Probe, results: Transcript['results'], file: string): void {
  const parentsOf = (path: string) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index))
  const parents = new Set(results.flatMap(({ path }) => parentsOf(path)))
  const failedBelow = new Set(
    results.flatMap(({ path, outcome }) => (outcome === 'failed' ? parentsOf(path) : [])),
  )
  const files = new Map<string | undefined, string>()
  for (const name of probe
    .builtin('fs')
    .readdirSync(file)
    .filter((each) => each.endsWith('_test.go')))
    for (const [, test] of probe.textOf(`${file}/${name}`).matchAll(/^func (\w+)\(/gm))
      files.set(test, `${file}/${name}`)
  for (const { path, outcome } of results) {
    const suite = path.split('/')
    const definedIn = files.get(suite[0])
    if (outcome === 'skipped' || !parents.has(path))
      probe.add({ file, name: suite.pop() ?? '', suite, outcome, definedIn })
    else if (outcome === 'failed' && !failedBelow.has(path))
      probe.add({ file, suite, name: '', outcome: 'error' })
  }
}

/** Runs one package's test binary verbosely, and prints what it would have printed anyway. */
function runBinary(probe: Probe, [binary = '', ...args]: string[]): void {
  const file = process.cwd()
  const verbose = args.some((arg) => /^-test\.v(=(?!false).*)?$/.test(arg))
  // The testing package writes a profile after the last test, which tells a real run from a printed one.
  const profile = args.findLast((arg) => arg.startsWith('-test.memprofile='))?.replace(/^.*?=/, '')
  const proof = profile ?? `${probe.folder}/${process.pid}.prof`
  const flags = [
    `-test.memprofile=${proof}`,
    ...(verbose ? args : ['-test.v=true', ...args.filter((arg) => arg !== '-test.v=false')]),
  ]
  probe.open('go test')
  probe.detach()

  const { results, running, read } = transcribe()
  const child = probe
    .builtin('child_process')
    .spawn('/bin/sh', ['-c', 'exec "$@" 2>&1', 'sh', binary, ...flags], {
      stdio: ['inherit', 'pipe', 'inherit'],
    })
  if (verbose) child.stdout.pipe(process.stdout)
  probe
    .builtin('readline')
    .createInterface({ input: child.stdout })
    .on('line', (line) => {
      const quiet = read(line.replace('\x16', ''))
      if (!verbose) process.stdout.write(quiet)
    })
  child.on('close', (code) => {
    process.exitCode = code ?? 2
    const finished = probe.builtin('fs').existsSync(proof) && running.size === 0
    const failed = results.some(({ outcome }) => outcome === 'failed')
    if (finished || code !== 0) addResults(probe, results, file)
    if (code !== 0 && !failed) probe.add({ file, suite: [], name: '', outcome: 'error' })
    const failedFast = failed && args.some((arg) => /^-test\.failfast(=true)?$/.test(arg))
    // A TestMain may end a package without starting any test. The comparison with preflight decides that case.
    if (failedFast || (!finished && results.length + running.size > 0))
      probe.add({ gap: `The tests of the Go package in ${file} did not run to their end.` })
  })
}

export const go: Runner = {
  invokedBy: /\bgo test\b|\bgotestsum\b/,
  async watch(room, { writeWrapper }) {
    const wrapper = await writeWrapper('go-test', asSource(runBinary, transcribe, addResults), '*.test')
    const unbuilt: string[] = []
    return {
      env: { GOFLAGS: `"-exec='${wrapper}'"` },
      onLine: (line) =>
        unbuilt.push(...(/^FAIL\t(\S+) \[(?:build|setup) failed\]$/.exec(line)?.slice(1) ?? [])),
      async collect(tally) {
        if (unbuilt.length === 0) return
        const module = /^module\s+"?([^\s"]+)/m.exec(await readRoomText(room, 'go.mod'))?.[1]
        tally.ran('go test')
        for (const path of unbuilt) {
          const file =
            module && `${path}/`.startsWith(`${module}/`) ? posix.relative(module, path) || '.' : ''
          tally.add({ file, suite: [], name: '', outcome: 'error' })
        }
      },
    }
  },
}
