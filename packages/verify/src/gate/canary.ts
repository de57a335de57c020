import type { Command, Digest, Status } from 'longloop/schema'
import {
  type Canary,
  canaryCommands,
  type Census,
  countTests,
  judgeCanary,
  plantCanary,
  readCanary,
  type RunnerName,
} from '../census/index.ts'
import { type Check, idOf } from '../checks.ts'
import { readScripts } from '../package-json.ts'
import type { Baseline } from '../pins.ts'
import { readText } from '../project.ts'
import { circumstancesOf, execute, type Execution } from './execute.ts'
import type { Gate } from './gate.ts'
import type { Outcome } from './judge-check.ts'

/** For a wrapper that lints first and cannot be seen into. */
const BARE_RUNNERS: Partial<Record<RunnerName, string[]>> = {
  'node:test': ['node', '--test'],
  vitest: ['npx', '--no', 'vitest', 'run'],
  jest: ['npx', '--no', 'jest'],
  mocha: ['npx', '--no', 'mocha'],
  pytest: ['python3', '-m', 'pytest'],
}

interface Site {
  check: Check
  snapshot: Digest
  census: Census
}

interface Flight extends ReturnType<typeof readCanary> {
  canary: Canary
  command: Command
  execution: Execution
}

/** The check itself comes first, since only it is sure to build the source. A linter in it may reject the canaries. */
async function commandsFor(
  gate: Gate,
  { check: { check }, snapshot, census }: Site,
  canary: Canary,
): Promise<Command[]> {
  const scripts = await readScripts(gate.tree, snapshot)
  const [program, ...args] = census.runners.map((runner) => BARE_RUNNERS[runner]).find(Boolean) ?? []
  const bare: Command[] = program ? [[program, ...args, ...canary.edits.map(({ path }) => path)]] : []
  return [...new Set([check, ...canaryCommands(check, scripts), ...bare])]
}

const reported = ({ failed, passed }: Flight) => failed.length + passed.length

/** Plants canaries in a throwaway snapshot, and tries each command until one reports most of them. */
async function fly(gate: Gate, site: Site, only?: Command): Promise<Flight | undefined> {
  const { tree } = gate
  const canary = await plantCanary(site.census, (path) => readText(tree, site.snapshot, path))
  if (canary.planted.length === 0) return undefined
  gate.context.onStep?.('Checking that a test can still fail')
  const snapshot = await tree.compose(
    site.snapshot,
    canary.edits.map(({ path, content }) => [path, content]),
  )
  let best: Flight | undefined
  for (const command of only ? [only] : await commandsFor(gate, site, canary)) {
    const execution = await execute(gate, { ...site.check, check: command }, { snapshot, isQuiet: true })
    const flight = { canary, command, execution, ...readCanary(canary, execution.census) }
    if (only || reported(flight) > flight.missing.length) return flight
    if (reported(flight) > (best ? reported(best) : 0)) best = flight
  }
  return best
}

export async function rehearseCanary(gate: Gate, site: Site): Promise<Baseline['canary']> {
  const flight = await fly(gate, site)
  return flight?.failed.length ? { command: flight.command, rehearsed: flight.failed } : undefined
}

/** A command that leaves out part of the check may stop working on honest source that needs that part. */
async function stillWorks(gate: Gate, { check, snapshot }: Site, command: Command): Promise<boolean> {
  if (JSON.stringify(command) === JSON.stringify(check.check)) return true
  const { census } = await execute(gate, { ...check, check: command }, { snapshot, isQuiet: true })
  return countTests(census).passed > 0 && !census.tests.some(({ error }) => error)
}

interface CanaryResult {
  status: Status
  detail: string
  /** Its run came to an end by itself. */
  isSettled?: boolean
}

const NO_CANARY: CanaryResult = { status: 'unknown', detail: 'There is no canary to go by.' }

/** Shows that a passing check could still have failed. */
export async function runCanary(gate: Gate, outcome: Outcome): Promise<CanaryResult> {
  const { check } = outcome
  const rehearsal = gate.pins.baselines[idOf(check)]?.canary
  if (!rehearsal) return NO_CANARY
  const { snapshot, execution } = (outcome.disputable && outcome.delivered) || outcome
  const site = { check, snapshot, census: execution.census }
  const command = outcome.disputable ? undefined : rehearsal.command
  const work = async (): Promise<CanaryResult> => {
    const flight = await fly(gate, site, command)
    if (!flight) return NO_CANARY
    const result = judgeCanary(flight.canary, flight.execution.census, rehearsal.rehearsed)
    const isSettled = flight.execution.exitCode !== null
    if (result.status !== 'fail') return { ...result, isSettled }
    if (flight.passed.length === 0 && !(await stillWorks(gate, site, flight.command))) return NO_CANARY
    const detail = check.hidden ? 'A test that must fail was not reported as failing.' : result.detail
    return { status: 'fail', detail, isSettled }
  }
  const key = ['canary', snapshot, idOf(check), command, ...circumstancesOf(gate)]
  return gate.results.reuse(key, work, ({ isSettled }) => isSettled === true)
}
