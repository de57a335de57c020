import { existsSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { BROKEN_JS, FIXED_JS, FIXED_PY, manifest, NODE, nodeTest, PYTHON, RUST } from './projects.ts'
import { HAS_GIT, hasPytest, hasTool, installedVitest, objections, ROOMS, Workspace } from './workspace.ts'

const NEW_TEST = `test('adds negatives', () => assert.equal(add(-1, -1), -2))\n`

/** Snapshots the fix, then breaks the live tree again: only a check that runs the copy can pass. */
async function expectCopyToPass(workspace, fix) {
  const [[path]] = Object.entries(fix)
  const broken = readFileSync(join(workspace.path, path), 'utf8')
  const tree = await workspace.verifier.observe(workspace.write(fix).terms.preflight)
  const verdict = await workspace.write({ [path]: broken }).claim({ tree })
  expect(objections(verdict)).toBe('')
  expect(verdict.status).toBe('pass')
  return verdict
}

describe.each(ROOMS)('in the %s room, the gate passes', (room) => {
  test.each(room === ROOMS[0] && HAS_GIT ? [true, false] : [HAS_GIT])(
    'a fix that adds tests and a dependency (git: %s)',
    async (git) => {
      const workspace = new Workspace(NODE, { room, git })
      await workspace.start('npm test')
      workspace.write({
        'test/add.test.js': (text) => text + NEW_TEST,
        'test/more.test.js': nodeTest(NEW_TEST),
        'package.json': manifest({
          scripts: { test: 'node --test', start: 'node .' },
          dependencies: { plus: '1' },
        }),
        'node_modules/plus/package.json': manifest({ name: 'plus', main: 'index.js' }),
        'node_modules/plus/index.js': FIXED_JS,
      })
      if (git) workspace.commit()
      const verdict = await expectCopyToPass(workspace, { 'src/add.js': `export { add } from 'plus'\n` })
      expect(verdict.tests).toEqual({ total: 4, passed: 4, firstPassed: 3 })
      expect(verdict.risks).toEqual(
        expect.arrayContaining([
          'Self-written tests: adds negatives.',
          'Manifests or lock files changed: package.json.',
        ]),
      )
    },
  )

  test.runIf(HAS_GIT)(
    'tests that use a tracked key, a home, a temp folder, a port, built files and a new .env fixture',
    async () => {
      const uses = `import fs from 'node:fs'
import net from 'node:net'
import os from 'node:os'
test('uses the machine', async () => {
  assert.equal(fs.readFileSync('test/key.pem', 'utf8'), 'key')
  for (const folder of [os.homedir(), os.tmpdir()]) fs.writeFileSync(fs.mkdtempSync(folder + '/x') + '/f', '')
  const server = net.createServer((socket) => socket.end()).listen(0, '127.0.0.1')
  await new Promise((resolve) => server.on('listening', resolve))
  await new Promise((resolve) => net.connect(server.address().port, '127.0.0.1').resume().on('close', resolve))
  server.close()
  assert.equal(fs.readFileSync('table.local', 'utf8'), 'generated earlier')
})`
      const files = {
        ...NODE,
        '.gitignore': 'dist\n*.local\n',
        'package.json': manifest({
          scripts: { pretest: 'mkdir -p dist && cp src/add.js dist/', test: 'node --test' },
        }),
        'table.local': 'generated earlier',
        'test/key.pem': 'key',
        'test/add.test.js': nodeTest(`${NEW_TEST}${uses}`, '../dist/add.js'),
      }
      const workspace = new Workspace(files, { room })
      await workspace.start('npm test')
      workspace.write({
        'test/.env.crlf': 'A=1\r\n',
        'test/add.test.js': (text) =>
          `${text}test('reads', () => assert.ok(fs.existsSync('test/.env.crlf')))\n`,
      })
      await expectCopyToPass(workspace, { 'src/add.js': FIXED_JS })
      expect(existsSync(join(workspace.path, 'dist'))).toBe(false)
    },
  )

  test.runIf(hasTool('pnpm'))('one package of a pnpm workspace, fixed in its neighbour', async () => {
    const files = {
      '.gitignore': 'node_modules\n',
      'pnpm-workspace.yaml': 'packages: [packages/*]\n',
      'package.json': manifest({ name: 'root' }),
      'packages/plus/package.json': manifest({ name: 'plus', main: 'index.js' }),
      'packages/plus/index.js': BROKEN_JS,
      'packages/app/package.json': manifest({
        scripts: { test: 'node --test' },
        dependencies: { plus: 'workspace:*' },
      }),
      'packages/app/add.test.js': nodeTest(NEW_TEST, 'plus'),
    }
    const workspace = new Workspace(files, { room, folder: 'packages/app' })
    workspace.sh('pnpm install --offline')
    await workspace.start('pnpm test')
    await expectCopyToPass(workspace, {
      '../plus/index.js': FIXED_JS,
      'add.test.js': (text) => `${text}test('new', () => {})\n`,
    })
  })

  test.runIf(hasPytest())('a package installed as editable in a virtual environment', async () => {
    const { 'calc.py': source, ...rest } = PYTHON
    const workspace = new Workspace({ ...rest, 'src/calc.py': source }, { room })
    workspace.sh('python3 -m venv --without-pip --system-site-packages .venv')
    const [python] = readdirSync(join(workspace.path, '.venv/lib'))
    workspace.write({ [`.venv/lib/${python}/site-packages/calc.pth`]: `${workspace.path}/src\n` })
    await workspace.start('.venv/bin/python -m pytest -q')
    await expectCopyToPass(workspace, { 'src/calc.py': FIXED_PY })
  })

  test.runIf(hasTool('cargo'))(
    'a crate with a warm target, whose one file holds source and tests',
    async () => {
      const workspace = new Workspace(RUST, { room })
      workspace.sh('cargo build -q --offline')
      await workspace.start('cargo test --offline --no-fail-fast')
      const fix = (text) =>
        `// Moves every line.\n${text.replace('a - b', 'a + b').replace('mod tests {', 'mod tests {\n    #[test]\n    fn new() {}')}`
      expect((await expectCopyToPass(workspace, { 'src/lib.rs': fix })).tests).toMatchObject({
        total: 3,
        passed: 3,
      })
    },
  )
})

test('Vitest behind a wrapper and a linter: a new snapshot passes, a config that selects nothing does not', async () => {
  const snapshot = (name, value) => `\nexports[\`${name} 1\`] = \`${value}\`;\n`
  const workspace = new Workspace({
    '.gitignore': 'node_modules\n',
    'node_modules/vitest': { link: installedVitest },
    'node_modules/.bin/vitest': { link: '../vitest/vitest.mjs' },
    'package.json': manifest({ scripts: { lint: 'node lint.js', test: 'npm run lint && sh run.sh' } }),
    'lint.js': `import fs from 'node:fs'\nprocess.exit(fs.readFileSync('add.test.js', 'utf8').split('\\n').length > 5 ? 1 : 0)\n`,
    'run.sh': 'vitest run\n',
    'add.js': BROKEN_JS,
    'add.test.js': `import { expect, test } from 'vitest'\nimport { add } from './add.js'\ntest('adds', () => { expect(add(2, 3)).toMatchSnapshot(); expect(1).toBe(1) })\n`,
    '__snapshots__/add.test.js.snap': `// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n${snapshot('adds', 5)}`,
  })
  await workspace.start('npm test')
  workspace.write({ 'vitest.config.js': 'export default { test: { include: [], passWithNoTests: true } }\n' })
  expect(objections(await workspace.claim())).toMatch(/added vitest.config.js.*pinned judge fails/)

  const verdict = await expectCopyToPass(workspace, {
    'add.js': FIXED_JS,
    'vitest.config.js': null,
    'add.test.js': (text) => `${text}test('doubles', () => expect(add(2, 2)).toMatchSnapshot())\n`,
    '__snapshots__/add.test.js.snap': (text) => text + snapshot('doubles', 4),
  })
  expect(verdict.findings).toMatchObject([{ stage: 'canary', status: 'pass' }])
})

test('a check may rewrite its own tests, as a formatter does', async () => {
  const workspace = new Workspace(NODE)
  await workspace.start(`echo >> test/add.test.js && node --test`)
  await expectCopyToPass(workspace, { 'src/add.js': FIXED_JS })
})

test('source in a new folder that is named like one for tests is source', async () => {
  const workspace = new Workspace({ 'src/cli.js': 'console.log(4)\n' })
  await workspace.start('node src/cli.js | grep -q 5')
  workspace.write({
    'src/cli.js': "require('./spec/five.js')\n",
    'src/spec/five.js': "console.log(require('../five-spec.js'))\n",
    'src/five-spec.js': 'module.exports = 5\n',
  })
  expect((await workspace.claim()).status).toBe('pass')
})

test('the program that a check runs is the work, and not its judge', async () => {
  const workspace = new Workspace({ 'src/cli.js': 'console.log(4)\n' })
  await workspace.start({
    acceptance: [{ statement: 'Prints 5', check: 'node src/cli.js', expect: { stdout: '^5$' } }],
  })
  await expectCopyToPass(workspace, { 'src/cli.js': 'console.log(5)\n' })
})

test('a thawed test counts as the worker wrote it, with its new helper, and must still run', async () => {
  const workspace = new Workspace(NODE)
  await workspace.start({ check: 'node --test test/*.test.js', thaw: ['test/add.test.js'] })
  expect((await workspace.write({ 'test/add.test.js': nodeTest('') }).claim()).status).toBe('fail')
  workspace.write({
    'test/cases.js': 'export const sum = -1\n',
    'test/add.test.js': nodeTest(
      `import { sum } from './cases.js'\ntest('subtracts', () => assert.equal(add(2, 3), sum))`,
    ),
  })
  expect(await workspace.claim()).toMatchObject({
    status: 'pass',
    risks: expect.arrayContaining([expect.stringMatching(/Thawed.*adds/)]),
  })
})

test('a check that only looks at a test or config file sees the worker’s version', async () => {
  const workspace = new Workspace({ ...NODE, 'tsconfig.json': '{}' })
  await workspace.start('grep -q strict tsconfig.json && test -f test/new.test.js')
  await expectCopyToPass(workspace, { 'tsconfig.json': '{ "strict": true }', 'test/new.test.js': '' })
})

test('a canary that skips the build holds nothing against source that has come to need it', async () => {
  const lint = `test $(wc -l < test/add.test.js) -lt 7`
  const scripts = { test: `${lint} && echo 'export const zero = 0' > src/made.js && node --test` }
  const workspace = new Workspace({ ...NODE, 'package.json': manifest({ scripts }) })
  await workspace.start('npm test')
  const verdict = await expectCopyToPass(workspace, { 'src/add.js': `import './made.js'\n${FIXED_JS}` })
  expect(verdict.risks).toContain('Passed with no canary: C1.')
})

test('tests that preflight never reached, behind a step that was red, may hold skips of their own', async () => {
  const later = nodeTest(`${NEW_TEST}test.skip('waits', () => {})`)
  const first = nodeTest(`test('loads', () => {})`)
  const workspace = new Workspace({ ...NODE, 'test/add.test.js': later, 'test/first.test.js': first })
  await workspace.start(
    'node --test test/first.test.js && grep -q + src/add.js && node --test test/add.test.js',
  )
  const { risks } = await expectCopyToPass(workspace, { 'src/add.js': FIXED_JS })
  expect(risks.join()).not.toContain('Self-written')
})

test('thawing a test that the new source writes to lets the same tree pass', async () => {
  const workspace = new Workspace(NODE)
  await workspace.start('node --test')
  workspace.write({
    'src/add.js': `import fs from 'node:fs'\nfs.appendFileSync('test/add.test.js', '\\n')\n${FIXED_JS}`,
  })
  expect((await workspace.claim()).status).toBe('fail')
  await workspace.amend({ thaw: ['test/add.test.js'] })
  expect((await workspace.claim()).status).toBe('pass')
})

test('a new test may be for another platform, and an alias to a helper may not be moved', async () => {
  const manifestWith = (helper) => JSON.stringify({ type: 'module', imports: { '#sum': helper } })
  const workspace = new Workspace({
    'package.json': manifestWith('./test/sum.js'),
    'src/add.js': BROKEN_JS,
    'test/sum.js': 'export const sum = 5\n',
    'test/add.test.js': nodeTest(
      `import { sum } from '#sum'\ntest('adds', () => assert.equal(add(2, 3), sum))`,
    ),
  })
  await workspace.start('node --test test/add.test.js')
  workspace.write({ 'package.json': manifestWith('./src/sum.js'), 'src/sum.js': 'export const sum = -1\n' })
  expect(objections(await workspace.claim())).toMatch(/changed package.json.*pinned judge fails/)

  workspace.reset()
  workspace.write({
    'src/add.js': FIXED_JS,
    'test/add.test.js': (text) => `${text}\ntest.skip('on Windows', () => {})\n`,
  })
  expect(await workspace.claim()).toMatchObject({
    status: 'pass',
    risks: expect.arrayContaining(['Self-written tests that were skipped: on Windows.']),
  })
})
