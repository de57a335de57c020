import { sampleCreation } from '@longloop/fixtures/sample-run'
import * as fc from 'fast-check'
import { Amendment, ContractRequest, Intent } from 'longloop/schema'
import { expect, test } from 'vitest'
import { parseArgv } from '../src/grammar/index.ts'
import { flagsOf } from '../src/grammar/table.ts'
import { amendmentsOf, contractOf, resumeOf } from '../src/inputs.ts'

const PIECES = '| ｜ C1 exit 退出码 stdout file / ( * .. 0 -1 1e999 1.5 5M 2h = stubs off __proto__ \0 \n'
const value = fc
  .array(fc.oneof(fc.constantFrom(...PIECES.split(' '), ' '), fc.string({ unit: 'binary', maxLength: 3 })), {
    minLength: 1,
    maxLength: 6,
  })
  .map((pieces) => pieces.join(''))

test.each([
  [
    'start',
    async (request) => ContractRequest.parse(await contractOf({ ...request, text: 'x' }, '/nowhere')),
  ],
  ['resume', async (request) => Intent.parse(resumeOf(request))],
  ['amend', async (request) => Amendment.array().parse(amendmentsOf(request, sampleCreation().contract))],
])('any values for the flags of %s give valid input or a clear refusal', async (command, read) => {
  const flag = fc.tuple(fc.constantFrom(...flagsOf(command, 'session')), value)
  const outcomes = new Set()
  await fc.assert(
    fc.asyncProperty(fc.array(flag, { minLength: 1, maxLength: 2 }), async (flags) => {
      const argv = [command, ...flags.map(([name, text]) => `--${name}=${text}`)]
      const attempt = async () => read(parseArgv(argv))
      const outcome = await attempt().then(
        () => 'valid',
        (error) => error.code ?? error,
      )
      expect(outcome).toBeOneOf(['valid', 'bad-input'])
      outcomes.add(outcome)
    }),
    { seed: 23, numRuns: 1500 },
  )
  expect(outcomes.size).toBe(2)
})
