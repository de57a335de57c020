import { execFile, execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { brokenSum, createWorld, finish, fixSum, installed, rounds, writeFiles } from '@longloop/fixtures'
import { expect, test } from 'vitest'

/** The fenced block of a manual page that has a comment naming it `name`. */
function fileIn(page, name) {
  const text = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), 'utf8')
  const blocks = [...text.matchAll(/^```\w+\n([^]*?)^```/gm)].map(([, block]) => block)
  return blocks.find((block) => block.includes(`# ${name}`))
}

test("the manual's scripts run one contract over several repositories of a new DSH home at once", async () => {
  const world = await createWorld({ agent: rounds([fixSum, finish()]), bundle: false })
  const at = (path) => join(world.root, path)
  writeFiles(world.root, {
    'longloop.yml': fileIn('contracts.md', 'longloop.yml'),
    'longloop-job.sh': fileIn('ci.md', 'longloop-job.sh'),
    'longloop-all.sh': fileIn('ci.md', 'longloop-all.sh'),
  })
  writeFiles(at('api'), brokenSum)
  writeFiles(at('web'), { ...brokenSum, 'package.json': '{ "scripts": { "test": "no-such-runner" } }' })
  const env = { ...world.env, PATH: dirname(installed().bin) + delimiter + world.env.PATH }

  const args = ['longloop-all.sh', at('longloop.yml'), at('out'), 'api', 'web']
  await expect(promisify(execFile)('sh', args, { cwd: world.root, env })).rejects.toMatchObject({
    code: 1,
    stdout: 'api 0\nweb 2\n',
  })

  world.write(brokenSum)
  execFileSync('git', ['apply', at('out/api/changes.patch')], { cwd: world.workspace })
  const { id } = JSON.parse(readFileSync(at('out/api/result.json'), 'utf8'))
  const reviewer = { env: { DSH_HOME: at('reviewer'), DEEPSEEK_API_KEY: undefined } }
  expect(await world.longloop(['verify', '--contract', at('longloop.yml')], reviewer)).toMatchObject({
    code: 0,
  })
  expect(await world.longloop(['audit', at(`out/api/${id}-ledger.jsonl`)], reviewer)).toMatchObject({
    code: 0,
  })
  expect(
    JSON.parse(readFileSync(join(installed().bundle, 'lib/contract.schema.json'), 'utf8')).required,
  ).toEqual(['objective'])
})
