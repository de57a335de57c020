import { open } from 'node:fs/promises'
import { dirname, resolve } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { ContractRequest, keyOf, validate, type ContractInput } from '../schema/index.ts'
import { failureOf, hasErrno, LIMITS, LongLoopError } from '../util/index.ts'
import { parseSource, type Flaw } from './source.ts'

const MAX_FLAWS = 10

async function readText(path: string, name: string): Promise<string> {
  const read = open(path).then((file) => buffer(file.createReadStream({ end: LIMITS.contractBytes })))
  const bytes = await read.catch((error) => {
    const cause = hasErrno(error, 'ENOENT') ? 'there is no such file' : failureOf(error).message
    throw new LongLoopError('bad-input', `Cannot read the contract ${name}: ${cause}.`)
  })
  if (bytes.length > LIMITS.contractBytes)
    throw new LongLoopError('bad-input', `${name} is over the limit of 1 MB for a contract.`)
  try {
    const text = new TextDecoder('utf-8', { fatal: true }).decode(bytes)
    if (!text.includes('\0')) return text
  } catch {}
  throw new LongLoopError('bad-input', `${name} is not UTF-8 text. Save it as UTF-8.`)
}

function refusal(name: string, flaws: Flaw[]): LongLoopError {
  const lines = flaws
    .toSorted((a, b) => a.line - b.line)
    .slice(0, MAX_FLAWS)
    .map(({ line, message }) => `${name}, line ${line}: ${message}`)
  return new LongLoopError('bad-input', lines.join('\n'))
}

function withHiddenFrom(folder: string, contract: ContractInput): ContractInput {
  if (!contract.acceptance) return contract
  const acceptance = contract.acceptance.map((criterion) => {
    if (!criterion.hidden) return criterion
    const sources = Object.entries(criterion.hidden).map(([at, source]) => [at, resolve(folder, source)])
    return { ...criterion, hidden: Object.fromEntries(sources) }
  })
  return { ...contract, acceptance }
}

/**
 * Reads the YAML or JSON contract `name`, relative to `cwd`. `objective` stands in where the file has none.
 * The result is valid, but still in the form in which it was written.
 */
export async function readContractFile(
  name: string,
  cwd: string,
  objective?: string,
): Promise<ContractInput> {
  const path = resolve(cwd, name)
  const source = parseSource(await readText(path, name), /\.jsonc?$/i.test(name) ? 'json' : 'yaml')
  if ('flaws' in source) throw refusal(name, source.flaws)

  const data = source.data ?? {}
  const contract = typeof data === 'object' && !Array.isArray(data) ? { objective, ...data } : data
  const result = validate(ContractRequest, contract)
  if ('value' in result) return withHiddenFrom(dirname(path), contract as ContractInput)
  throw refusal(
    name,
    result.problems.slice(0, MAX_FLAWS).map((problem) => ({
      line: source.lineOf(problem.path),
      message: `${keyOf(problem.path) || 'the contract'} ${problem.message}`,
    })),
  )
}
