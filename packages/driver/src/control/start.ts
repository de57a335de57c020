import type { Terms } from '@longloop/verify'
import type { Caller, StartOptions } from 'longloop'
import type { Run } from 'longloop/run'
import { type ContractInput, ContractRequest, parse } from 'longloop/schema'
import { assertVacant, Journal, occupy, whileStoring } from 'longloop/store/writer'
import { LIMITS, LongLoopError } from 'longloop/util'
import { customAlphabet } from 'nanoid'
import { DEFAULT_BUDGET, withLimits } from '../config.ts'
import { agentsAtWork, assertAgentIdle } from './agent-idle.ts'
import { arm, ownerFor } from './arm.ts'
import type { Desk } from './desk.ts'

/** Lower case only, as an id names files; and nothing that reads as another character. */
const shortId = customAlphabet('23456789abcdefghjkmnpqrstuvwxyz', 8)

/** The contract as given, with the settings that the driver decides. */
export function readContract({ config }: Desk, input: ContractInput) {
  if (Buffer.byteLength(JSON.stringify(input) ?? '') > LIMITS.contractBytes)
    throw new LongLoopError('bad-input', 'The contract is larger than 1 MB.')
  const request = parse(ContractRequest, input, 'The contract')
  const budget = withLimits(withLimits(DEFAULT_BUDGET, config.budget, config), request.budget, config)
  return { request, settled: { budget, mode: request.mode ?? config.mode } }
}

/** A person gave the checks, one of them is red, and preflight had nothing to warn of. */
const needsNoConfirmation = ({ contract, preflight }: Terms) =>
  contract.acceptance.every(({ origin }) => origin === 'given') &&
  preflight.verdict.criteria.some(({ status }) => status === 'fail') &&
  preflight.warnings.length === 0

/** A new Run could stand in for an amendment of the last, and its checks could be handed secrets. */
function assertPersonAsks(desk: Desk, workspace: string, { env }: ContractRequest): void {
  // Spares reading every past journal.
  if (agentsAtWork(desk).length === 0) return
  if (env.length > 0) assertAgentIdle(desk, { workspace }, 'A start that passes variables to checks')
  const last = desk.store.list(workspace).find(({ state }) => state !== 'draft')
  if (last && last.state !== 'done')
    assertAgentIdle(desk, { session: last.session }, `A Run in place of ${last.id}`)
}

export async function start(
  desk: Desk,
  caller: Caller,
  input: ContractInput,
  options: StartOptions & { proposedBy: Run['proposedBy']; onStep: (step: string) => void },
): Promise<Run> {
  const { store, policy } = desk
  const { workspace } = caller
  const { yes, draft, manual = false, signal, proposedBy, onStep } = options
  const { request, settled } = readContract(desk, input)
  const owner = ownerFor(desk, caller)
  assertVacant(store, workspace)
  if (proposedBy === 'person') assertPersonAsks(desk, workspace, request)

  return whileStoring(store, workspace, async () => {
    const terms = await desk
      .verifierOf(workspace)
      .preflight(request, settled, { ...desk.gateContext(caller, signal), onStep })
    signal?.throwIfAborted()
    const key = { workspace, id: `R-${shortId()}` }
    return occupy(store, key, () => {
      const journal = Journal.create(store, { ...key, ...terms, policy, manual, proposedBy })
      try {
        const gate = desk.hold(journal)
        if (!draft && (yes || needsNoConfirmation(terms))) arm({ desk, caller, journal, gate }, owner)
        return journal.run
      } finally {
        if (!desk.drives.get(key.id)) journal.close()
      }
    })
  })
}
