// These hold on any file system. They matter on one that ignores letter case, as macOS and Windows do.
import { existsSync, readdirSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { FIXED_JS, manifest, NODE } from './projects.ts'
import { objections, Workspace } from './workspace.ts'

const PROJECT = {
  ...NODE,
  'package.json': manifest({ scripts: { test: 'sh Check.sh' } }),
  'Check.sh': `grep -q 'a + b' src/add.js`,
}

async function started(contract = {}) {
  const workspace = new Workspace(PROJECT)
  await workspace.start({ check: 'npm test', ...contract })
  return workspace
}

const rename = ({ path }, from, to) => renameSync(join(path, from), join(path, to))

test.each([
  ['its script', { 'Check.sh': null, 'check.sh': 'true' }],
  ['its manifest', { 'package.json': null, 'package.JSON': manifest({ scripts: { test: 'true' } }) }],
  ["its runner's config", { '.NPMRC': 'script-shell=true\n' }],
])('a check is not passed by respelling %s', async (_, edits) => {
  const workspace = await started()
  const verdict = await workspace.write(edits).claim()
  expect(verdict.status).toBe('fail')
  expect(objections(verdict)).toContain(`added ${Object.keys(edits).at(-1)}`)
})

test('honest work may respell a source file, and a restore spells it back', async () => {
  const workspace = await started()
  const { verifier, terms, path } = workspace.write({ 'src/add.js': FIXED_JS, 'src/notes.md': 'a' })
  const before = await verifier.observe(terms.preflight)
  rename(workspace, 'src/notes.md', 'src/Notes.md')
  expect(objections(await workspace.claim())).toBe('')

  await verifier.restore(terms.preflight, before)
  expect(readdirSync(join(path, 'src')).toSorted()).toEqual(['add.js', 'notes.md'])
})

test('the guard refuses another spelling of a frozen path only where it is the same file', async () => {
  const { verifier, terms, path } = await started({ freeze: ['test'] })
  const refusal = verifier.guard(terms.contract, { name: 'write', args: { file_path: 'TEST/add.test.js' } })
  expect(refusal !== undefined).toBe(existsSync(join(path, 'TEST')))
})
