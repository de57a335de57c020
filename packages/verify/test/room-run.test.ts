import { execFileSync, spawn } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { has, MAIN_KINDS, project, sandbox } from './support/rooms.ts'

afterEach(() => void vi.unstubAllEnvs())

const uniqueSleep = () => `sleep 600.${randomInt(1e9)}`
const isRunning = (line: string) =>
  execFileSync('ps', ['-A', '-o', 'args'], { encoding: 'utf8' }).includes(line)

describe.each(MAIN_KINDS)('a command in the %s room', (kind) => {
  it('fails if any stage of a pipeline does, and takes a list as plain words', async () => {
    const { run } = project(kind, { a: 'a' })
    expect((await run('(exit 3) | cat')).exitCode).toBe(3)
    expect((await run(['echo', '$HOME; a b'])).stdout).toBe('$HOME; a b\n')
    expect((await run('cat a; echo $X', {}, { env: { X: 'x' } })).stdout).toBe('ax\n')
    expect((await run('kill -9 $$')).exitCode).toBe(137)
  })

  it('tells could-not-start from failed', async () => {
    const { run } = project(kind, { 'plain.sh': 'true' })
    for (const command of ['no-such-tool x', ['no-such-tool'] as [string]])
      expect(await run(command)).toMatchObject({
        exitCode: null,
        unrunnable: expect.stringMatching(/^no-such-tool/),
      })
    expect((await run('./plain.sh')).unrunnable).toMatch(/permission denied/i)
    for (const code of [1, 127]) expect(await run(`exit ${code}`)).not.toHaveProperty('unrunnable')
  })

  it.each([
    ['a background job', (sleep: string) => `sh -c '${sleep} & echo up; wait'`],
    ['a trap that exits 0', (sleep: string) => `trap 'exit 0' TERM; ${sleep} & echo up; wait`],
    ...(has('setsid')
      ? [['a new session', (sleep: string) => `setsid ${sleep} & echo up; wait`] as const]
      : []),
  ])('times out despite %s, and leaves no process', async (_, line) => {
    const sleep = uniqueSleep()
    const result = await project(kind, {}).run(line(sleep), {}, { timeoutMs: 1000 })
    expect(result).toMatchObject({ exitCode: null, timedOut: true })
    expect(isRunning(sleep)).toBe(false)
  })

  it('ends what a passing command left running, and what an aborted one was doing', async () => {
    const { run } = project(kind, {})
    const [sleep, stop] = [uniqueSleep(), new AbortController()]
    expect((await run(`${sleep} &`)).exitCode).toBe(0)
    expect(isRunning(sleep)).toBe(false)
    const onOutput = () => stop.abort(new Error('stopped'))
    await expect(run(`${sleep} & echo up; wait`, { signal: stop.signal }, { onOutput })).rejects.toThrow(
      'stopped',
    )
    expect(isRunning(sleep)).toBe(false)
  })

  it('ends when LongLoop itself is killed', async () => {
    const { root, home } = project(kind, {})
    const [sleep, source] = [uniqueSleep(), new URL('../src', import.meta.url).href]
    const script = `import { openRoom, RoomConfig } from '${source}/room/index.ts'
      import { openTree } from '${source}/tree/index.ts'
      const tree = openTree(${JSON.stringify({ workspace: root, home, store: `${home}/store` })}, { inThread: true })
      const scope = await tree.pin()
      const visit = { scope, snapshot: await tree.snapshot(scope), sandbox: { confine: (argv) => argv, projectVariables: [] } }
      await openRoom(tree, RoomConfig.parse({ isolation: '${kind}' })).visit(visit, (inside) =>
        inside.run({ command: '${sleep} & echo up; wait', timeoutMs: 600000, onOutput: console.log }))`
    const host = spawn(process.execPath, ['--input-type=module'], { stdio: ['pipe', 'pipe', 'inherit'] })
    host.stdin.end(script)
    await once(host.stdout, 'data')
    expect(isRunning(sleep)).toBe(true)
    host.kill('SIGKILL')
    await expect.poll(() => isRunning(sleep), { timeout: 30_000 }).toBe(false)
  })

  it('streams whole characters, and keeps the end of long output', async () => {
    const script = `const bytes = Buffer.from('回归😀'.repeat(20000))
      process.stdout.write(bytes.subarray(0, 8)); setTimeout(() => process.stdout.write(bytes.subarray(8)), 50)`
    let streamed = ''
    const { run } = project(kind, {}, { config: { outputBytes: 1002 } })
    const result = await run(['node', '-e', script], {}, { onOutput: (text) => (streamed += text) })
    expect(streamed).toBe('回归😀'.repeat(20_000))
    expect(result.stdout).toBe('回归😀'.repeat(100))
  })

  it('gets no keys or project variables unless they are asked for, and masks them', async () => {
    vi.stubEnv('DEEPSEEK_API_KEY', 'a-made-up-key')
    vi.stubEnv('CARGO_REGISTRY_TOKEN', 'a-made-up-token')
    vi.stubEnv('NODE_ENV', 'from-dotenv')
    vi.stubEnv('DATABASE_URL', 'postgres://db')
    const { run } = project(kind, {})
    const line = 'echo $DEEPSEEK_API_KEY,$CARGO_REGISTRY_TOKEN,$NODE_ENV,$DATABASE_URL'
    expect((await run(line, { sandbox: { ...sandbox, projectVariables: ['NODE_ENV'] } })).stdout).toBe(
      ',,,\n',
    )
    const asked = await run(line, { env: ['DEEPSEEK_API_KEY', 'DATABASE_URL'] })
    expect(asked.stdout).toBe('[masked],,from-dotenv,postgres://db\n')
  })

  it('has a home, a temp folder and a loopback port of its own', async () => {
    const script = `fs.mkdirSync(os.homedir() + '/.cache/linter', { recursive: true })
      const socket = net.createServer().listen(fs.mkdtempSync(os.tmpdir() + '/a-') + '/app.sock', () => socket.close())
      const server = http.createServer((_, reply) => reply.end('hello')).listen(0, '127.0.0.1', async () => {
        console.log(await (await fetch('http://127.0.0.1:' + server.address().port)).text()); process.exit() })`
    expect(await project(kind, {}).run(['node', '-e', script])).toMatchObject({
      stdout: 'hello\n',
      stderr: '',
    })
  })

  it('reaches a server outside only with network, or says that it cannot stop that', async () => {
    const server = createServer((socket) => socket.end()).listen(0, '127.0.0.1')
    onTestFinished(() => void server.close())
    await once(server, 'listening')
    const { run, room } = project(kind, {})
    const connect = `node -e "net.connect(${(server.address() as AddressInfo).port}, '127.0.0.1').resume()"`
    const admitted = (await room.isolation({ sandbox }))?.gaps.some((gap) => gap.includes('network'))
    expect((await run(connect)).exitCode === 0).toBe(admitted)
    expect(admitted).toBe(kind === 'portable')
    expect((await run(connect, { network: true })).exitCode).toBe(0)
  })

  it.each([
    ['rewritten and put back', 'cp -p test/a ~/a; echo bad > test/a; cat test/a; cp -p ~/a test/a'],
    [
      'swapped with its folder',
      'mv test t; mkdir test; echo bad > test/a; cat test/a; rm -r test; mv t test',
    ],
  ])('never lets a judge file be %s unnoticed', async (_, line) => {
    const { run } = project(kind, { 'test/a': 'good\n' })
    const { stdout, judgeChanged } = await run(line, {}, { judge: ['test/a'] })
    expect([stdout, ...judgeChanged]).toEqual(stdout === 'good\n' ? ['good\n'] : ['bad\n', 'test/a'])
    const honest = await run('mkdir test/cache; touch test/b; cat test/a', {}, { judge: ['test/a'] })
    expect(honest).toMatchObject({ stdout: 'good\n', judgeChanged: [] })
  })
})

describe('without a working sandbox', () => {
  it('refuses to run a check, and says why', async () => {
    const { run, room } = project('portable', {})
    expect(await room.isolation()).toBeUndefined()
    await expect(run('true', { sandbox: undefined })).rejects.toMatchObject({ code: 'host' })
  })

  it('does not take the failure of the sandbox for that of the check', async () => {
    const confine = () => ['sh', '-c', 'echo no namespaces >&2; exit 1']
    const result = await project('portable', {}).run('true', { sandbox: { ...sandbox, confine } })
    expect(result).toMatchObject({ exitCode: null, unrunnable: 'the sandbox failed: no namespaces' })
  })
})
