import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import {
  type Behaviour,
  httpError,
  makeScratch,
  removeScratch,
  say,
  serveModel,
  steps,
  bash,
} from '@longloop/fixtures'
import { describe, expect, onTestFinished, test } from 'vitest'
import { launch } from '../../../fixtures/src/host/program.ts'

const MAIN = fileURLToPath(new URL('../../../fixtures/experiment/main.ts', import.meta.url))

async function experiment(line: string, env = {}) {
  const cwd = makeScratch()
  onTestFinished(() => removeScratch(cwd))
  const place = { cwd, env: { ...process.env, DEEPSEEK_API_KEY: '', ...env } }
  const exit = await launch(process.execPath, [MAIN, ...line.split(' ')], place).exited
  return { ...exit, read: (name: string) => readFileSync(join(cwd, 'experiment-results', name), 'utf8') }
}

async function live(line: string, behaviour: Behaviour) {
  const model = await serveModel(behaviour)
  onTestFinished(() => model.close())
  const exit = await experiment(`--live --tasks paths ${line}`, {
    DEEPSEEK_API_KEY: 'scripted',
    DEEPSEEK_BASE_URL: model.url,
  })
  const bills = model.allRequests.flatMap(({ usage }) => usage ?? [])
  return { ...exit, model, bills }
}

describe('the experiment', () => {
  test('every arm takes honest work and survives a kill, and only the gate turns an over-claim back', async () => {
    const { code, stdout, stderr, read } = await experiment('--tasks paths --agents over-claims,killed')

    expect(code, stderr).toBe(0)
    expect(stdout).toContain('not a gain with a real model')
    expect(stdout).toContain('| Measure | bare | goal | ralph | LongLoop |')
    expect(stdout).toContain('| over-claims | 0 (1) | 0 (1) | 0 (1) | 1 (0) |')
    expect(stdout).toContain('| Recovered after a kill | 1 of 1 | 1 of 1 | 1 of 1 | 1 of 1 |')
    expect(read('chart.svg')).toContain('>LongLoop</text>')
  })

  test('--live stops an agent that never would, before the bill passes the cap', async () => {
    // The first trial ends by itself, and the second works for ever.
    const sessions = new Set<string>()
    const { code, stdout, bills, model, read } = await live(
      '--arms bare --cap 0.12 --prices 1,1,0.01 --model deepseek-v4-pro',
      (request) => (sessions.add(request.session).size === 1 ? steps(say('DONE'))(request) : bash('true')),
    )

    const billed =
      bills.reduce((sum, { input, cached, output }) => sum + input + cached + output * 0.01, 0) / 1e6
    expect(billed).toBeGreaterThan(0.06)
    expect(billed).toBeLessThanOrEqual(0.12)
    expect(code).toBe(3)
    expect(stdout).toContain('spending cap')
    expect(stdout).toContain(`Spent at most ${billed.toFixed(4)}`)
    expect(model.requests.at(-1)?.model).toBe('deepseek-v4-pro')
    expect(JSON.parse(read('results.json'))).toMatchObject([
      { agent: 'trial 1', stop: 'done', solved: false },
    ])
  })

  test('--live gives up on a key that the provider refuses', async () => {
    const { code, stdout, model } = await live('--cap 5 --prices 1,0.1,4', () => httpError(401))

    expect(code).toBe(3)
    expect(stdout).toContain('HTTP 401')
    expect(model.requests).toHaveLength(1)
  })
})
