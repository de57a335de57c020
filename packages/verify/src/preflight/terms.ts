import type { Contract, Preflight } from 'longloop/schema'
import { formatDuration, listOf } from 'longloop/util'
import { compareCensus, failingTests, keyOf } from '../census/index.ts'
import { contractChecks, hasCheck, idOf } from '../checks.ts'
import type { Gate } from '../gate/gate.ts'
import { judgePaths } from '../judge/derive.ts'
import { isConfigPath, isTestPath } from '../judge/kinds.ts'
import { putRecord } from '../pins.ts'
import type { Terms } from '../verifier.ts'
import type { Measurement } from './measure.ts'

const SHOWN_JUDGE = 20
const MAX_FAILING = 200

function withTimeouts({ contract, pins, config }: Gate): Contract {
  const acceptance = contract.acceptance.map((criterion) => {
    if (!hasCheck(criterion) || criterion.timeout !== undefined) return criterion
    const scaled = (pins.baselines[idOf(criterion)]?.durationMs ?? 0) * config.timeoutFactor
    return { ...criterion, timeout: Math.max(config.minTimeout, Math.ceil(scaled / 1000) * 1000) }
  })
  return { ...contract, acceptance }
}

const durationOf = (gate: Gate) =>
  [...new Set(contractChecks(gate.contract).map(idOf))].reduce(
    (sum, id) => sum + (gate.pins.baselines[id]?.warmMs ?? 0),
    0,
  )

function notesOf(gate: Gate): string[] {
  const { contract, pins } = gate
  const ids = (criteria: Contract['acceptance']) => listOf(criteria.map(({ id }) => id))
  const proposed = contract.acceptance.filter(({ origin }) => origin === 'toolchain')
  const unchecked = contract.acceptance.filter((criterion) => !hasCheck(criterion))
  const secrets = Object.keys(pins.secrets).filter((path) => !contract.expose.includes(path))
  const scripts = pins.judge.files
    .map(({ path }) => path)
    .filter((path) => !isTestPath(path) && !isConfigPath(path))
  const decider = contract.assurance === 'independent' ? 'The evaluator' : 'A person'
  return [
    proposed.length > 0 && `Proposed from the toolchain: ${ids(proposed)}.`,
    unchecked.length > 0 && `${decider} decides what has no check: ${ids(unchecked)}.`,
    scripts.length > 0 &&
      `Pinned as part of the judge: ${listOf(scripts)}. Use \`thaw\` for one that the Run is meant to change.`,
    secrets.length > 0 && `Kept from checks: ${listOf(secrets)}.`,
    contractChecks(contract).length > 0 && `The checks take ${formatDuration(durationOf(gate))}.`,
  ].filter((note) => note !== false)
}

/** Scripts and config come first: they are what a person may not expect to be pinned. */
function summarizeJudge({ pins }: Gate): Preflight['judge'] {
  const paths = judgePaths(pins.judge).sort((a, b) => Number(isTestPath(a)) - Number(isTestPath(b)))
  return { files: paths.length, paths: paths.slice(0, SHOWN_JUDGE) }
}

/** The failing tests that are not excused yet. Hidden ones keep their names to themselves. */
export function failingOf({ contract }: Gate, measurements: Measurement[]): Preflight['failing'] {
  const failing = measurements.flatMap(({ check, execution: { census }, baseline }) => {
    if (check.hidden) return []
    const excused = new Set(compareCensus(census, census, { excuse: contract.excuse }).excused.map(keyOf))
    return failingTests([census])
      .filter(({ key }) => !excused.has(key))
      .map(({ test, key }) => ({ test, flaky: baseline.flaky.includes(key) }))
  })
  return [...new Map(failing.map((entry) => [entry.test, entry])).values()].slice(0, MAX_FAILING)
}

export async function conclude(
  gate: Gate,
  rest: Omit<Preflight, 'pins' | 'judge' | 'quick' | 'notes'>,
): Promise<Terms> {
  const pins = await putRecord(gate.tree, gate.pins)
  const quick = durationOf(gate) <= gate.config.quick
  return {
    contract: withTimeouts(gate),
    preflight: { ...rest, pins, quick, judge: summarizeJudge(gate), notes: notesOf(gate) },
  }
}
