import { expect, test } from 'vitest'
import { guardFrozen } from '../../src/guard.ts'

const contract = { freeze: ['./test/', 'docs/*.md', 'app/[id].tsx'] }
const guard = (name, args) => guardFrozen(contract, { name, args }, '/project')

test.each([
  ['write', { file_path: 'src/../test/add.test.js' }],
  ['edit', { file_path: '/project/docs/api.md' }],
  ['write', { file_path: 'app/[id].tsx' }],
  ['str_replace_editor', { command: 'insert', path: '/project/test/a.js' }],
  ['bash', { command: `cd test && sed -i 's/5/-1/' add.test.js` }],
  ['bash', { command: `perl -pi -e 's/5/-1/' add.test.js`, workdir: 'test' }],
  ['bash', { command: 'rm -r test' }],
  ['bash', { command: 'cat > docs/api.md <<EOF\nx\nEOF' }],
  ['bash', { command: `ls\nsudo sh -c 'cp /tmp/x "test/a b.js"'` }],
  ['bash', { command: 'if true; then git mv test/a.js src/a.js; fi' }],
  ['bash', { command: `pwsh -Command "Remove-Item -Recurse test"` }],
  ['pwsh', { command: String.raw`Set-Location -Path test; remove-item -Force .\a.js` }],
  [
    'pwsh',
    { command: `(Get-Content docs/api.md) -replace '5', '-1' | Set-Content -Encoding utf8 docs/api.md` },
  ],
  ['pwsh', { command: `@'\nit's new\n'@ | Out-File -Append -FilePath "test/a b.js"` }],
  ['pwsh', { command: `if (Test-Path a) { del a, 'test/b.js' }` }],
  ['pwsh', { command: 'Copy-Item -Path (Join-Path src a.js) `\n  test/a.js' }],
  ['pwsh', { command: 'node gen.js 2>&1 >>docs/api.md' }],
  ['pwsh', { command: 'git mv a.js ../src', workdir: 'test' }],
  ['apply_patch', { patch: '*** Begin Patch\r\n*** Delete File: docs/api.md\r\n*** End Patch' }],
  ['apply_patch', { input: '*** Begin Patch\n*** Update File: a.js\n*** Move to: test/a.js\n*** End Patch' }],
  ['patch_files', { diff: '--- /dev/null\n+++ b/test/a.js\n@@ -0,0 +1 @@\n+x\n' }],
])('refuses %s %j', (name, args) => {
  expect(guard(name, args)).toMatch(/is frozen by the contract/)
})

test.each([
  ['read', { file_path: 'test/add.test.js' }],
  ['write', { file_path: 'tests/add.test.js' }],
  ['write', { file_path: '/elsewhere/test/a.js' }],
  ['str_replace_editor', { command: 'view', path: '/project/test/a.js' }],
  ['bash', { command: 'cat test/add.test.js > /tmp/copy 2>&1; cp test/a.js src/' }],
  ['bash', { command: `sed -n 1,5p test/a.js; (cd test && ls); rm a.js` }],
  ['bash', { command: 'cat > notes.txt <<EOF\nrm -r test\nEOF' }],
  ['bash', { command: 'cd "$TMPDIR" && rm -r test' }],
  ['bash', { command: 'git checkout -- test' }],
  ['bash', { command: 'echo "unclosed' }],
  ['bash', null],
  ['bash', { command: 'pushd /tmp && rm -r test; popd' }],
  ['pwsh', { command: 'Copy-Item test/a.js -Destination src; Get-Content test/a.js > copy.txt # rm test' }],
  ['pwsh', { command: `Set-Content -Path notes.txt test/a.js; Set-Content a.txt -Value 'x; rm test'` }],
  ['pwsh', { command: `@"\nrm test\n"@ > notes.txt; Remove-Item test -WhatIf` }],
  ['pwsh', { command: 'Push-Location $env:TEMP; rm test; Pop-Location; Set-Content (Get-Name) test' }],
  ['pwsh', { command: 'echo "unclosed ) {' }],
  [
    'apply_patch',
    { patch: '*** Begin Patch\n*** Add File: a.md\n+*** Delete File: test/a.js\n*** End Patch' },
  ],
])('lets %s %j through', (name, args) => {
  expect(guard(name, args)).toBeUndefined()
})
