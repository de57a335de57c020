import type { Contract, ContractRequest, Criterion } from 'longloop/schema'
import type { ToolchainCommand } from '../toolchain/index.ts'

const numbered = (criteria: Omit<Criterion, 'id'>[]): Criterion[] =>
  criteria.map((criterion, index) => ({ ...criterion, id: `C${index + 1}` }))

/** Fills in the defaults that need no check to have run. With no criteria, it proposes the toolchain's. */
export function draftContract(
  request: ContractRequest,
  { budget, mode }: Pick<Contract, 'budget' | 'mode'>,
  toolchain: ToolchainCommand[],
): Contract {
  const { $schema: _, ...terms } = request
  const given = request.acceptance.map((criterion) => ({ ...criterion, origin: 'given' as const }))
  const proposed = toolchain.map(({ statement, command }) => ({
    statement,
    check: command,
    weight: 'required' as const,
    origin: 'toolchain' as const,
  }))
  return {
    ...terms,
    acceptance: numbered(given.length > 0 ? given : proposed),
    budget,
    mode,
    assurance: request.assurance ?? 'executable',
    gates: {
      stubs: request.gates?.stubs ?? 'enforce',
      toolchain: request.gates?.toolchain ?? 'observe',
      taskChecks: request.gates?.taskChecks ?? 'enforce',
    },
    review: request.review ?? 0,
  }
}
