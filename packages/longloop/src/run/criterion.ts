import type { AmendmentInput, Command, Criterion } from '../schema/index.ts'

/** A command as a person would type it. For display only. */
export function formatCommand(command: Command): string {
  if (typeof command === 'string') return command
  return command.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word))).join(' ')
}

/** What a check must do besides exit 0, as `--accept` takes it. */
export const expectationsOf = ({ expect }: Criterion): string[] => [
  ...(expect?.exit ? [`exit ${expect.exit}`] : []),
  ...(expect?.stdout === undefined ? [] : [`stdout /${expect.stdout}/`]),
  ...(expect?.file === undefined ? [] : [`file ${expect.file}`]),
]

type Terms = Extract<AmendmentInput, { kind: 'change' }>['criterion']

/** The amendment that changes these terms of a criterion and keeps the rest. Without a check, the terms of one go too. */
export function changeOf(criterion: Criterion, changed: Partial<Terms>): AmendmentInput {
  const { id, origin: _, timeout, ...kept } = criterion
  const terms = { ...kept, timeout: timeout ? `${timeout}ms` : undefined, ...changed }
  const { statement, weight, check } = terms
  return { kind: 'change', id, criterion: check === undefined ? { statement, weight } : terms }
}
