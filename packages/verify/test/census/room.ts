import { spawn } from 'node:child_process'
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { instrument } from '../../src/census/index.ts'

export type Files = Record<string, string>

/** Runs `command` in a copy of `files`, and returns how it ended and what the census saw. */
export async function runCheck(
  files: Files,
  command: string,
  options: { report?: string; bare?: boolean } = {},
) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'census é ')))
  const [cwd, scratch] = [join(root, 'project'), join(root, 'scratch')]
  mkdirSync(scratch)
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, path)), { recursive: true })
    writeFileSync(join(cwd, path), content)
  }
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true })
  for (const [name, bin] of Object.entries({
    jest: 'bin/jest.js',
    mocha: 'bin/mocha.js',
    vitest: 'vitest.mjs',
  })) {
    const from = join(import.meta.dirname, name === 'vitest' ? '../../../..' : '../..', 'node_modules', name)
    symlinkSync(realpathSync(from), join(cwd, 'node_modules', name))
    symlinkSync(`../${name}/${bin}`, join(cwd, 'node_modules/.bin', name))
  }
  const env = {
    PATH: `${cwd}/node_modules/.bin:${process.env.PATH}`,
    HOME: process.env.HOME ?? '',
    CI: '1',
    NO_COLOR: '1',
    LANG: 'C.UTF-8',
  }
  const probe = await instrument(
    {
      cwd,
      scratch,
      env,
      mask: (text) => text,
      locate: async (path) => (existsSync(join(cwd, path)) ? join(cwd, path) : undefined),
      remove: async (path) => rmSync(join(cwd, path), { force: true, recursive: true }),
    },
    options,
  )
  const child = spawn('bash', ['-c', command], {
    cwd,
    env: { ...env, ...(!options.bare && probe.env) },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const)
    child[name]
      .setEncoding('utf8')
      .on('data', (text: string) => ((output[name] += text), probe.onOutput(text, name)))
  const exitCode = await new Promise((resolve) => child.on('close', resolve))
  const census = await probe.read()
  rmSync(root, { recursive: true })
  return {
    exitCode,
    census,
    stdout: output.stdout.replaceAll(root, ''),
    stderr: output.stderr.replaceAll(root, ''),
  }
}
