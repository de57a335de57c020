import { readContractFile } from 'longloop/contract-file'
import { changeOf, expectationsOf } from 'longloop/run'
import {
  Amendment,
  type AmendmentInput,
  type BudgetInput,
  BudgetRequest,
  type Contract,
  type ContractInput,
  ContractRequest,
  CriterionRequest,
  Intent,
  type IntentInput,
  keyOf,
  validate,
} from 'longloop/schema'
import { clip, LongLoopError, oneLine } from 'longloop/util'
import { type CriterionSpec, readCriterion } from './grammar/criterion.ts'
import { hasFlag, type Request, valueOf, valuesOf } from './grammar/parse.ts'
import { type FlagName, LIMIT_FLAGS } from './grammar/table.ts'

/** The contract key that each flag sets, or for a list adds to. */
const SCALAR_FLAGS = { deliverable: 'deliverable', mode: 'mode', assurance: 'assurance' } as const
const LIST_FLAGS = {
  constraint: 'constraints',
  'non-goal': 'nonGoals',
  freeze: 'freeze',
  thaw: 'thaw',
  excuse: 'excuse',
  expose: 'expose',
  env: 'env',
} as const

const entries = <Key extends string>(flags: Partial<Record<FlagName, Key>>) =>
  Object.entries(flags) as [FlagName, Key][]

/** Holds what one flag gave to a schema, so that an error names that flag. */
function checked<Input>(schema: Parameters<typeof validate>[0], input: Input, given: string): Input {
  const result = validate(schema, input)
  if ('value' in result) return input
  const lines = result.problems.map(({ path, message }) => {
    const key = keyOf(path.filter((part) => typeof part === 'string'))
    return `${oneLine(clip(given, 80))}: ${key || 'it'} ${message}`
  })
  throw new LongLoopError('bad-input', lines.join('\n'))
}

const SomeKeys = ContractRequest.partial()
const checkedKeys = (keys: object, given: string) => checked(SomeKeys, keys, given) as Partial<ContractInput>

function budgetOf(request: Request): BudgetInput | undefined {
  const limits = entries(LIMIT_FLAGS).flatMap(([flag, key]) =>
    valuesOf(request, flag).map((value) => checked(BudgetRequest, { [key]: value }, `--${flag} ${value}`)),
  )
  return limits.length > 0 ? Object.assign({}, ...limits) : undefined
}

function criteriaOf(request: Request): CriterionSpec[] {
  const timeout = valueOf(request, 'timeout')
  const criteria = request.flags.flatMap(({ name, value }) => {
    if (name === 'check') return [{ statement: `${oneLine(value)} passes`, check: value }]
    if (name !== 'accept') return []
    return [checked(CriterionRequest, readCriterion(value, '--accept'), `--accept "${value}"`)]
  })
  if (timeout === undefined) return criteria
  if (!criteria.some(({ check }) => check))
    throw new LongLoopError('bad-input', '--timeout needs a check from --check or --accept.')
  return criteria.map((criterion) =>
    criterion.check
      ? checked(CriterionRequest, { ...criterion, timeout }, `--timeout ${timeout}`)
      : criterion,
  )
}

/** The contract that a request gives: its file, if any, with its flags on top. */
export async function contractOf(
  request: Request,
  workspace: string,
  untitled?: string,
): Promise<ContractInput> {
  const file = valueOf(request, 'contract')
  const fallback = request.text ?? untitled
  if (file === undefined && fallback === undefined)
    throw new LongLoopError('bad-input', 'Give an objective, or a contract with --contract FILE.')
  const contract: ContractInput =
    file === undefined ? { objective: fallback ?? '' } : await readContractFile(file, workspace, fallback)
  contract.objective = request.text ?? contract.objective

  for (const [flag, key] of entries(SCALAR_FLAGS))
    for (const value of valuesOf(request, flag))
      Object.assign(contract, checkedKeys({ [key]: value }, `--${flag} ${value}`))
  for (const [flag, key] of entries(LIST_FLAGS))
    for (const value of valuesOf(request, flag))
      (contract[key] ??= []).push(...(checkedKeys({ [key]: [value] }, `--${flag} ${value}`)[key] ?? []))
  for (const path of valuesOf(request, 'file'))
    (contract.deliverables ??= []).push(
      ...(checkedKeys({ deliverables: [{ path }] }, `--file ${path}`).deliverables ?? []),
    )
  for (const setting of valuesOf(request, 'gate')) {
    const [name = '', ...how] = setting.split('=')
    const { gates } = checkedKeys({ gates: { [name]: how.join('=') } }, `--gate ${setting}`)
    contract.gates = { ...contract.gates, ...gates }
  }
  for (const passes of valuesOf(request, 'review'))
    Object.assign(contract, checkedKeys({ review: Number(passes) }, `--review ${passes}`))
  if (hasFlag(request, 'network')) contract.network = true

  const budget = budgetOf(request)
  if (budget) contract.budget = { ...contract.budget, ...budget }
  contract.acceptance = [...(contract.acceptance ?? []), ...criteriaOf(request)]
  return checked(ContractRequest, contract, 'The contract')
}

export function resumeOf(request: Request): IntentInput {
  const mode = valueOf(request, 'mode')
  const intent = { kind: 'resume', budget: budgetOf(request), answer: valueOf(request, 'answer'), mode }
  return checked(Intent, intent, `--mode ${mode}`) as IntentInput
}

function readChange(spec: string, contract: Contract): AmendmentInput {
  const [, id, rest = ''] = /^\s*(C\d+)\s*[|｜](.*)$/is.exec(spec) ?? []
  if (id === undefined)
    throw new LongLoopError('bad-input', '--change starts with a criterion: "C1 | statement | command".')
  const criterion = contract.acceptance.find((known) => known.id === id.toUpperCase())
  if (!criterion) throw new LongLoopError('bad-input', `The contract has no criterion ${id}.`)
  const changed = readCriterion(rest, '--change')
  const expected = expectationsOf(criterion).join(' | ')
  // Kept or dropped unasked, `exit 1` could turn a new command's meaning round.
  if (expected && !changed.expect && (changed.check ?? criterion.check) !== criterion.check)
    throw new LongLoopError(
      'bad-input',
      `--change: ${criterion.id} expects ${expected}. Say what the new command must do, such as "| exit 0".`,
    )
  return changeOf(criterion, changed)
}

export function amendmentsOf(request: Request, contract: Contract): AmendmentInput[] {
  const amendments = request.flags.flatMap(({ name, value }): AmendmentInput[] => {
    const one = (amendment: AmendmentInput) => [checked(Amendment, amendment, `--${name} ${value}`)]
    if (name === 'change') return one(readChange(value, contract))
    if (name === 'withdraw') return one({ kind: name, id: value })
    if (name === 'excuse') return one({ kind: name, test: value })
    return name === 'freeze' || name === 'thaw' ? one({ kind: name, path: value }) : []
  })
  const budget = budgetOf(request)
  if (budget) amendments.push({ kind: 'budget', budget })
  if (amendments.length > 0) return amendments
  throw new LongLoopError('bad-input', 'Say what to amend, such as --excuse TEST, --thaw PATH or --rounds N.')
}
