import type { Command, Digest, Status } from 'longloop/schema'
import { canaryCommands, type Census, judgeCanary, plantCanary, readCanary } from '../census/index.ts'
import { type Check, idOf } from '../checks.ts'
import { readPackageJson } from '../judge/package-json.ts'
import type { Baseline } from '../pins.ts'
import { readText } from '../project.ts'
import { circumstancesOf, execute } from './execute.ts'
import type { Gate } from './gate.ts'
import type { Outcome } from './judge-check.ts'

interface Site {
  check: Check
  snapshot: Digest
  census: Census
}

/** Plants canaries in a throwaway snapshot, and tries each command until one of them reports a canary. */
async function fly(gate: Gate, { check, snapshot, census }: Site, only?: Command) {
  const { tree } = gate
  const canary = await plantCanary(census, (path) => readText(tree, snapshot, path))
  if (canary.planted.length === 0) return undefined
  gate.context.onStep?.('Checking that a test can still fail')
  const planted = await tree.compose(
    snapshot,
    canary.edits.map(({ path, content }) => [path, content]),
  )
  const { scripts } = readPackageJson(await readText(tree, snapshot, 'package.json'))
  for (const command of only ? [only] : canaryCommands(check.check, scripts)) {
    const execution = await execute(gate, { ...check, check: command }, { snapshot: planted })
    const { failed, passed } = readCanary(canary, execution.census)
    if (only || failed.length + passed.length > 0) return { canary, command, execution, failed }
  }
  return undefined
}

export async function rehearseCanary(gate: Gate, site: Site): Promise<Baseline['canary']> {
  const flight = await fly(gate, site)
  return flight?.failed.length ? { command: flight.command, rehearsed: flight.failed } : undefined
}

type CanaryResult = { status: Status; detail: string; isSettled?: boolean }
const NO_CANARY: CanaryResult = { status: 'unknown', detail: 'No canary could be planted.' }

/** Shows that a passing check could still have failed. `unknown` where there is no canary to go by. */
export async function runCanary(gate: Gate, outcome: Outcome): Promise<CanaryResult> {
  const { check } = outcome
  const rehearsal = gate.pins.baselines[idOf(check)]?.canary
  if (!rehearsal) return NO_CANARY
  const { snapshot, execution } = (outcome.disputable && outcome.delivered) || outcome
  const command = outcome.disputable ? undefined : rehearsal.command
  const work = async (): Promise<CanaryResult> => {
    const flight = await fly(gate, { check, snapshot, census: execution.census }, command)
    if (!flight) return NO_CANARY
    const result = judgeCanary(flight.canary, flight.execution.census, rehearsal.rehearsed)
    const isSettled = flight.execution.exitCode !== null
    const isSecret = check.hidden && result.status === 'fail'
    return {
      ...result,
      isSettled,
      ...(isSecret && { detail: 'A test that must fail was not reported as failing.' }),
    }
  }
  const key = ['canary', snapshot, idOf(check), command, ...circumstancesOf(gate)]
  return gate.results.reuse(key, work, ({ isSettled }) => isSettled === true)
}
