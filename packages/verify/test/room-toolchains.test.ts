import { join } from 'node:path'
import { afterEach, describe, expect, it, vi } from 'vitest'
import { has, KINDS, MAIN_KINDS, project } from './support/rooms.ts'

afterEach(() => void vi.unstubAllEnvs())

const onPath = (folder: string) => vi.stubEnv('PATH', `${folder}:${process.env.PATH}`)
const SLOW = { timeout: 300_000 }

// In each, the snapshot says COPY and the live tree then says LIVE.
describe.each(KINDS)('dependencies in the %s room', SLOW, (kind) => {
  it.runIf(has('pnpm'))(
    'resolve to the copy of a sibling package, from one package of a pnpm workspace',
    async () => {
      const { run, snapshot, sh, write, root } = project(
        kind,
        {
          'package.json': '{}',
          'pnpm-workspace.yaml': 'packages: [packages/*]',
          'packages/lib/package.json': JSON.stringify({
            name: 'lib',
            version: '1.0.0',
            bin: { say: 'say.js' },
          }),
          'packages/lib/say.js': '#!/usr/bin/env node\nconsole.log(require("./index.js"))',
          'packages/lib/index.js': 'module.exports = "COPY"',
          'packages/app/package.json': JSON.stringify({
            dependencies: { lib: 'workspace:*' },
            scripts: { test: 'mkdir node_modules/.vite-temp && node -p "require(\'lib\')"' },
          }),
        },
        { inner: 'packages/app' },
      )
      sh('pnpm install --offline --no-frozen-lockfile')
      onPath(join(root, 'packages/app/node_modules/.bin'))
      const visit = await snapshot()
      write({ 'packages/lib/index.js': 'module.exports = "LIVE"' })
      expect(await run('pnpm -s test && say', visit)).toMatchObject({ stdout: 'COPY\nCOPY\n', exitCode: 0 })
      expect(sh('say; test ! -e packages/app/node_modules/.vite-temp')).toBe('LIVE\n')
    },
  )

  it.runIf(has('python3')).each(['.venv', '../venv'])(
    'resolve to the copy from an editable install in %s',
    async (venv) => {
      const { run, snapshot, sh, write, root } = project(kind, { 'src/app.py': 'print("COPY")' })
      const bin = join(root, venv, 'bin')
      // What pip writes for an editable install, which itself would need the network.
      sh(
        `python3 -m venv --without-pip ${venv}; echo "$PWD/src" > "$(echo ${venv}/lib/python*)/site-packages/app.pth"`,
      )
      write({ [`${venv}/bin/app`]: `#!/bin/sh\n'''exec' "${bin}/python" "$0" "$@"\n' '''\nimport app` })
      sh(`chmod +x ${venv}/bin/app; mv ${venv}/bin/app ${venv}/bin/say`)
      onPath(bin)
      const visit = await snapshot()
      write({ 'src/app.py': 'print("LIVE")' })
      expect(sh('say')).toBe('LIVE\n')
      expect(await run('say && python -c "import app"', visit)).toMatchObject({
        stdout: 'COPY\nCOPY\n',
        stderr: '',
      })
    },
  )

  it('follow the live tree as it installs and removes them', async () => {
    const { run, sh, write } = project(kind, {
      'node_modules/a': '1',
      'node_modules/b': 'b',
      'node_modules/.cache/c': 'c',
    })
    expect((await run('cat node_modules/* node_modules/.cache/c')).stdout).toBe('1b')
    write({ 'node_modules/a': '2', 'node_modules/d': 'd' })
    sh('rm node_modules/b')
    expect((await run('cat node_modules/*')).stdout).toBe('2d')
  })
})

describe.each(MAIN_KINDS)('toolchains in the %s room', SLOW, (kind) => {
  it.runIf(has('cargo'))('build the copy although the live target/ is warm', async () => {
    const main = (word: string) => ({ 'src/main.rs': `fn main() { println!("${word}") }` })
    const { run, snapshot, sh, write, root } = project(kind, {
      'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"',
      ...main('COPY'),
    })
    const visit = await snapshot()
    write(main('LIVE'))
    vi.stubEnv('CARGO_TARGET_DIR', join(root, 'target'))
    expect(sh('cargo run -q')).toBe('LIVE\n')
    expect(await run('cargo run -q', visit)).toMatchObject({ stdout: 'COPY\n', exitCode: 0 })
  })

  it.runIf(has('cargo'))(
    "keep what the starting tree compiled, but build the project's own crates again",
    async () => {
      const main = (word: string) => ({ 'src/main.rs': `fn main() { println!("${word}") }` })
      const { run, snapshot, write } = project(kind, {
        'Cargo.toml': '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"',
        ...main('START'),
      })
      const start = await snapshot()
      await run('cargo build -q && touch target/debug/deps/trusted', { trusted: true })
      write(main('LATER'))
      const later = await run(
        'ls target/debug/app target/debug/deps/trusted; touch target/debug/deps/planted; cargo run -q',
      )
      expect(later.stdout).toBe('target/debug/deps/trusted\nLATER\n')
      expect((await run('ls target/debug/deps/planted; cargo run -q', start)).stdout).toBe('START\n')
    },
  )

  it.runIf(has('go', 'version'))("build Go from the copy, with the starting tree's cache", async () => {
    const lib = (word: string) => ({ 'lib.go': `package lib\nconst Word = "${word}"` })
    const { run, snapshot, write } = project(kind, { 'go.mod': 'module lib\ngo 1.20', ...lib('COPY') })
    const visit = await snapshot()
    write(lib('LIVE'))
    expect((await run('go build -v . && go doc Word', { ...visit, trusted: true })).stderr).toBe('lib\n')
    const again = await run('go build -v . && go doc Word', visit)
    expect(again).toMatchObject({ stderr: '', stdout: expect.stringContaining('"COPY"') })
  })

  it.runIf(has('make'))('get generated files, and make them again from the copy', async () => {
    const { run, snapshot, sh, write } = project(kind, {
      '.gitignore': 'out',
      Makefile: 'out/word: word\n\tcp word out/word',
      word: 'COPY',
      'out/client.js': 'generated ',
    })
    const visit = await snapshot()
    await run('true', visit)
    write({ word: 'LIVE' })
    sh('make')
    expect((await run('make -s && cat out/client.js out/word', visit)).stdout).toBe('generated COPY')
  })

  it("never take the sandbox's own program from the project", async () => {
    const { run, sh, root } = project(kind, { 'bin/bwrap': '#!/bin/sh\necho unconfined' })
    sh('chmod +x bin/bwrap')
    onPath(join(root, 'bin'))
    expect((await run('echo confined')).stdout).toBe('confined\n')
  })
})
