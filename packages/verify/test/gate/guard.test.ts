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
])('lets %s %j through', (name, args) => {
  expect(guard(name, args)).toBeUndefined()
})
