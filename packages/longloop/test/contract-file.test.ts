import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, expect, test } from 'vitest'
import { stringify } from 'yaml'
import { z } from 'zod'
import { contractJsonSchema, readContractFile } from '../src/contract-file/index.ts'

const folder = mkdtempSync(join(tmpdir(), 'longloop-contract-'))
afterAll(() => rmSync(folder, { recursive: true }))

function read(name, content) {
  writeFileSync(join(folder, name), content)
  return readContractFile(name, folder)
}

const contract = {
  objective: '修复登录 😀\nand the café',
  acceptance: [{ statement: 'See https://example.com/a', check: ['node', '--test'], timeout: '10m' }],
  budget: { rounds: 40, tokens: '5M' },
}
const yaml = stringify(contract)
const json = JSON.stringify(contract, undefined, '\t')

test.each([
  ['clean', 'c.yml', yaml],
  ['CRLF', 'c.yml', yaml.replaceAll('\n', '\r\n')],
  ['a BOM', 'c.yml', `\uFEFF${yaml}`],
  ['comments', 'c.yaml', `# 合同\n---\n${yaml.replace('40', '40 # enough')}`],
  ['tabs', 'c.json', json],
  ['a BOM and CRLF', 'c.json', `\uFEFF${json.replaceAll('\n', '\r\n')}`],
  ['comments and a trailing comma', 'c.json', `// 合同\n${json.replace('"5M"', '"5M", /* enough */')}`],
  ['escapes', 'c.JSON', json.replace('😀', '\\ud83d\\ude00').replace('com/', 'com\\/')],
])('a contract with %s in %s reads the same', async (_, name, content) => {
  expect(await read(name, content)).toEqual(contract)
})

test.each([
  ['c.yml', 'objective: x\n\nbudgit: {}', 'c.yml, line 3: budgit is not a known key'],
  [
    'c.yml',
    'objective: x\r\nbudget:\r\n  time: 1h\r\n  rounds: 0',
    'line 4: budget.rounds must be more than 0',
  ],
  [
    'c.yml',
    'objective: x\nacceptance:\n- statement: a\n- check: b',
    'line 4: acceptance[1].statement is required',
  ],
  ['c.yml', 'objective: x\nacceptance:\n- statement: a\n  check: " "', 'line 4: acceptance[0].check must'],
  ['c.yml', 'objective: x\nobjective: y', 'line 2: objective is given twice'],
  [
    'c.yml',
    'objective: x\nacceptance:\n- statement: a\n  check: ! grep TODO a',
    'line 4: text that starts with !',
  ],
  ['c.yml', 'objective: Fix issue #12', 'line 1: text that holds #'],
  ['c.yml', 'objective: x\nfreeze:\n  - *.lock', 'line 3: text that starts with *'],
  ['c.yml', 'mode: fresh\nobjective: Fix: login', 'line 2: not valid YAML'],
  ['c.yml', 'objective: x\n---\nobjective: y', 'line 2: a contract file holds one document'],
  ['c.yml', '```yaml\nobjective: x\n```', 'line 1: remove the Markdown fence'],
  ['c.yml', 'objective:\u00A0x\nmode: fresh', 'line 1: the colon is followed by a no-break space'],
  ['c.yml', '', 'line 1: objective is required'],
  ['c.yml', '- a', 'line 1: the contract must be a set of keys'],
  ['c.json', '{\n"objective": "x",\n"network": "no"\n}', 'line 3: network must be true or false'],
  ['c.json', '{\n"objective": "x"\n"mode": "fresh"\n}', 'line 3: not valid JSON'],
  ['c.yml', Buffer.from('objective: café', 'latin1'), 'Save it as UTF-8'],
  ['c.yml', Buffer.from('objective: x', 'utf16le'), 'Save it as UTF-8'],
])('%s holding %j is refused with its place', async (name, content, message) => {
  await expect(read(name, content)).rejects.toMatchObject({
    code: 'bad-input',
    message: expect.stringContaining(message),
  })
})

test('a file over 1 MB is refused, and so is one that expands without bound', async () => {
  await expect(read('c.yml', `objective: ${'x'.repeat(2 ** 20)}`)).rejects.toThrow('limit of 1 MB')
  const levels = Array.from({ length: 12 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n}, `.repeat(9)}]`)
  await expect(read('c.yml', ['k0: &k0 [x]', ...levels].join('\n'))).rejects.toThrow('alias count')
})

test("hidden files are found from the contract's own folder", async () => {
  mkdirSync(join(folder, 'specs'))
  const text = 'objective: x\nacceptance: [{ statement: a, check: b, hidden: { held-out: ../private } }]'
  const { acceptance } = await read('specs/c.yml', text)
  expect(acceptance[0].hidden).toEqual({ 'held-out': join(folder, 'private') })
})

test('the JSON Schema for editors takes a contract as people write it, and no unknown key', () => {
  const editor = z.fromJSONSchema(JSON.parse(JSON.stringify(contractJsonSchema())))
  expect(editor.safeParse(contract).error).toBeUndefined()
  expect(editor.safeParse({ ...contract, budgit: {} }).success).toBe(false)
})
