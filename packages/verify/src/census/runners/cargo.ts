import { asSource, type Probe } from '../probe/node.ts'
import { readRoomText } from '../stream-file.ts'
import type { Runner } from './runner.ts'

/** Runs one test binary with a log file, which only its harness writes. */
function runBinary(probe: Probe, [binary = '', ...args]: string[]): void {
  const { spawn } = probe.builtin('child_process')
  const fs = probe.builtin('fs')
  const paths = probe.builtin('path')
  const log = `${probe.folder}/${process.pid}.log`
  const listing = args.some((arg) => /^(--list|--help|-h|--bench)$/.test(arg))
  const logged = !listing && fs.readFileSync(binary).includes('Write logs to the specified file')
  if (!listing) probe.open('cargo test')
  probe.detach()

  // The compiler lists a target's root file first, from the root of the Cargo workspace.
  const root = /: ((?:\\ |\S)+)/.exec(probe.textOf(`${binary}.d`))?.[1]?.replaceAll('\\ ', ' ') ?? ''
  let folder = process.cwd()
  while (!fs.existsSync(paths.join(folder, root)) && folder !== paths.dirname(folder))
    folder = paths.dirname(folder)
  const file = folder === paths.dirname(folder) ? root : paths.join(folder, root)

  const child = spawn(binary, logged ? ['--logfile', log, ...args] : args, {
    stdio: ['inherit', 'pipe', 'pipe'],
  })
  let start = ''
  child.stdout
    .on('data', (chunk: Buffer) => (start += start.length < 65_536 ? chunk.toString() : ''))
    .pipe(process.stdout)
  child.stderr.setEncoding('latin1').on('data', (text: string) => {
    process.stderr.write(text.replace(/warning: `--logfile` is deprecated\n?/, ''), 'latin1')
  })
  child.on('close', (code) => {
    process.exitCode = code ?? 101
    if (!logged) return probe.add({ file, suite: [], name: file, outcome: code === 0 ? 'passed' : 'failed' })
    // A failure or a reason for ignoring comes between the outcome and the name, and may span lines.
    const entries = probe
      .textOf(log)
      .split(/^(?=(?:ok|failed|ignored)[ :])/m)
      .filter(Boolean)
    for (const entry of entries) {
      const suite = entry.trimEnd().split(' ').at(-1)?.split('::') ?? []
      const outcome = entry.startsWith('ok') ? 'passed' : entry.startsWith('failed') ? 'failed' : 'skipped'
      const name = suite.pop() ?? ''
      const modules = suite.map((_, at) => paths.join(paths.dirname(file), ...suite.slice(0, at + 1)))
      const definedIn = modules.flatMap((path) => [`${path}.rs`, `${path}/mod.rs`]).findLast(fs.existsSync)
      probe.add({ file, suite, name, outcome, definedIn })
    }
    if (entries.length !== Number(/running (\d+) test/.exec(start)?.[1]))
      probe.add({ gap: `The process ended before the tests of ${file} had finished.` })
    if (code !== 0 && !entries.some((entry) => entry.startsWith('failed')))
      probe.add({ file, suite: [], name: '', outcome: 'error' })
  })
}

/** Each doctest has a process of its own with its output captured, so what rustdoc prints is rustdoc's. */
function runRustdoc(probe: Probe, args: string[]): void {
  const { spawn } = probe.builtin('child_process')
  const { createInterface } = probe.builtin('readline')
  const paths = probe.builtin('path')
  const { stripVTControlCharacters } = probe.builtin('util')
  if (args.includes('--test')) probe.open('cargo test')
  probe.detach()
  let failed = false
  let listed = true
  // Cargo hands on its runner, which is not on PATH any more.
  const runner = args.indexOf('longloop-cargo-test')
  const child = spawn(
    'rustdoc',
    args.filter((_, at) => runner < 0 || at < runner - 1 || at > runner),
    { stdio: ['inherit', 'pipe', 'inherit'] },
  )
  child.stdout.pipe(process.stdout)
  createInterface({ input: child.stdout }).on('line', (raw) => {
    const line = stripVTControlCharacters(raw)
    if (line === 'failures:' || line === 'successes:' || line.startsWith('test result:'))
      listed = line.startsWith('test')
    const [, file, item, verdict] =
      /^test (.+?) - (.*?) ?\(line \d+\).* \.\.\. (ok|FAILED|ignored)/.exec(line) ?? []
    if (!file || !listed) return
    failed ||= verdict === 'FAILED'
    const outcome = verdict === 'ok' ? 'passed' : verdict === 'FAILED' ? 'failed' : 'skipped'
    probe.add({ file: paths.resolve(file), suite: ['doctests'], name: item || '(crate)', outcome })
  })
  child.on('close', (code) => {
    process.exitCode = code ?? 101
    if (code !== 0 && !failed) probe.add({ file: '', suite: ['doctests'], name: '', outcome: 'error' })
  })
}

const HOSTS = ['X86_64', 'AARCH64'].flatMap((arch) =>
  ['UNKNOWN_LINUX_GNU', 'UNKNOWN_LINUX_MUSL', 'APPLE_DARWIN', 'UNKNOWN_FREEBSD'].map(
    (system) => `${arch}_${system}`,
  ),
)

export const cargo: Runner = {
  invokedBy: /\bcargo(\s+\+\S+)?\s+(test|t|nextest)\b/,
  async watch(room, { writeWrapper }) {
    // Cargo splits a runner at spaces, so it goes by its name on PATH. A project's own runner stays.
    await writeWrapper('longloop-cargo-test', asSource(runBinary), `*-${'[0-9a-f]'.repeat(16)}`)
    const ownRunner = /^\s*runner\s*=/m.test(await readRoomText(room, '.cargo/config.toml'))
    const wanted = {
      ...Object.fromEntries(HOSTS.map((host) => [`CARGO_TARGET_${host}_RUNNER`, 'longloop-cargo-test'])),
      RUSTDOC: await writeWrapper('longloop-rustdoc', asSource(runRustdoc), '*'),
    }
    let [unbuilt, stopped] = [false, false]
    return {
      env: ownRunner ? {} : Object.fromEntries(Object.entries(wanted).filter(([name]) => !room.env[name])),
      onLine(line) {
        unbuilt ||= /^error: could not compile .*\((.* )?test\b.*\)/.test(line)
        if (line.startsWith('error: test failed, to rerun')) stopped = true
        if (/^error: \d+ targets? failed/.test(line)) stopped = false
      },
      collect(tally) {
        if (stopped)
          tally.gap(
            'cargo test stopped at the first target that failed. With --no-fail-fast it runs them all.',
          )
        // Tests of macros print compiler errors on purpose, but then some test ran.
        if (!unbuilt || tally.census().runners.includes('cargo test')) return
        tally.ran('cargo test')
        tally.add({ file: '', suite: [], name: '', outcome: 'error' })
        tally.gap('The tests did not compile.')
      },
    }
  },
}
