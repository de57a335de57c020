import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { runInNewContext } from 'node:vm'
import { formatCommand } from 'longloop/run'
import type { Digest, Isolation } from 'longloop/schema'
import { clip, clipStart, oneLine } from 'longloop/util'
import { type Census, countTests, instrument, isRunnerAlone } from '../census/index.ts'
import { type Check, idOf } from '../checks.ts'
import { readScripts } from '../package-json.ts'
import type { Inside, RunResult } from '../room/index.ts'
import { type Gate, visit } from './gate.ts'

const KEPT_OUTPUT = 30_000
const PATTERN_TIMEOUT_MS = 5000

/** What one run of a check did, before anything is made of it. */
export interface Execution extends RunResult {
  timeoutMs: number
  stdoutMatches: boolean
  fileExists: boolean
  census: Census
  /** It failed, and may have had steps left to run. */
  mayBeCutShort: boolean
  keptGoing: boolean
  /** Those of the `watch` files that it wrote to. */
  rewrote: string[]
  isolation: Isolation
  withheld: Inside['withheld']
}

export interface Trial {
  snapshot: Digest
  /** Files that may not change while it runs. */
  protect?: string[]
  watch?: string[]
  /** Failing tests do not stop the check. */
  keepGoing?: boolean
  /** Tells a deliberate rerun from a repeat. */
  attempt?: number
  /** It is part of a step that has been announced already. */
  isQuiet?: boolean
}

/** The worker controls the output, and could otherwise hang the host on a pattern that backtracks. */
function matches(pattern: string, text: string): boolean {
  try {
    const source = 'new RegExp(pattern, "m").test(text)'
    return runInNewContext(source, { pattern, text }, { timeout: PATTERN_TIMEOUT_MS }) === true
  } catch {
    return false
  }
}

function stampsOf(folder: string, paths: string[]) {
  const stamp = (path: string) => lstat(join(folder, path), { bigint: true }).then(({ mtimeNs }) => mtimeNs)
  return Promise.all(paths.map((path) => stamp(path).catch(() => undefined)))
}

async function runIn(inside: Inside, gate: Gate, check: Check, trial: Trial): Promise<Execution> {
  const { expect, report, timeout: timeoutMs = gate.config.firstTimeout } = check
  const { protect, watch = [], keepGoing = false } = trial
  const probe = await instrument(inside, { report, keepGoing })
  const before = await stampsOf(inside.path, watch)
  const { env, onOutput } = probe
  const result = await inside.run({ command: check.check, timeoutMs, env, onOutput, judge: protect })
  const after = await stampsOf(inside.path, watch)
  const census = await probe.read()
  const [stdout, stderr] = [stripVTControlCharacters(result.stdout), stripVTControlCharacters(result.stderr)]
  const scripts = await readScripts(gate.tree, trial.snapshot)
  return {
    ...result,
    stdout: clipStart(stdout, KEPT_OUTPUT),
    stderr: clipStart(stderr, KEPT_OUTPUT),
    timeoutMs,
    stdoutMatches: expect?.stdout === undefined || matches(expect.stdout, stdout),
    fileExists: expect?.file === undefined || (await inside.locate(expect.file)) !== undefined,
    census,
    mayBeCutShort: result.exitCode !== 0 && !isRunnerAlone(check.check, scripts, { census, output: stdout }),
    keptGoing: keepGoing,
    rewrote: watch.filter((_, index) => before[index] !== after[index]),
    isolation: inside.isolation,
    withheld: inside.withheld,
  }
}

/** What a result depends on besides the tree and the command. */
export function circumstancesOf({ contract: { env, expose, network, thaw }, dependencies }: Gate): unknown[] {
  const { digest, installed, generated } = dependencies
  return [digest, installed, generated, env.map((name) => [name, process.env[name]]), expose, network, thaw]
}

/** A check that can see the network or exposed files may come out differently with nothing else changed. */
const isRepeatable = ({ contract }: Gate) => !contract.network && contract.expose.length === 0

/** Runs a check in the clean room, unless its result on that snapshot is already known. */
export function execute(gate: Gate, check: Check, trial: Trial): Promise<Execution> {
  return gate.results.reuse(
    [
      'check',
      trial.snapshot,
      idOf(check),
      trial.attempt ?? 0,
      trial.keepGoing ?? false,
      ...circumstancesOf(gate),
    ],
    () => {
      if (!trial.isQuiet) gate.context.onStep?.(`Running ${clip(oneLine(formatCommand(check.check)), 80)}`)
      return visit(gate, trial.snapshot, (inside) => runIn(inside, gate, check, trial))
    },
    ({ exitCode, unrunnable, durationMs }) =>
      isRepeatable(gate) && exitCode !== null && !unrunnable && durationMs <= (check.timeout ?? Infinity),
  )
}

/** Where failing tests may have stopped a check before its end, runs it again so that they do not. */
export async function runToEnd(
  gate: Gate,
  check: Check,
  trial: Trial,
  stopped: Execution,
): Promise<Execution> {
  const { mayBeCutShort, census } = stopped
  const canGoOn =
    countTests(census).failed > 0 && census.gaps.length === 0 && !census.runners.includes('report')
  if (!mayBeCutShort || !canGoOn || check.expect?.exit) return stopped
  return execute(gate, check, { ...trial, keepGoing: true })
}
