import { execFile, execFileSync, spawnSync } from 'node:child_process'
import { existsSync, globSync, readFileSync, writeFileSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import { available, brokenSum, CHECKOUT, installed, rounds, say, writeFiles } from '@longloop/fixtures'
import { readContractFile } from 'longloop/contract-file'
import { expect, test } from 'vitest'
import { easyWorld } from './support/projects.ts'
import { json, RUN, statusOf } from './support/terminal.ts'

const PAGES = globSync(['*.md', '{docs,fixtures}/*.md', '{bundles,packages,presets}/*/*.md'], {
  cwd: CHECKOUT,
})
const textOf = (page) => readFileSync(join(CHECKOUT, page), 'utf8')
const BLOCKS = PAGES.flatMap((page) =>
  [...textOf(page).matchAll(/^```\w+\n([^]*?)^```/gm)].map(([, block]) => block),
)

/** The fenced block that has a comment naming it `name`. */
const fileNamed = (name) => BLOCKS.find((block) => block.includes(`# ${name}`))

function linesThatStart(start) {
  const lines = BLOCKS.filter((block) => !block.startsWith('#!')).flatMap((block) => block.split('\n'))
  const found = lines.filter((line) => line.startsWith(start))
  expect(found, start).not.toEqual([])
  return found
}

const shellOf = (world, cwd) => (args) =>
  promisify(execFile)('sh', args, {
    cwd,
    env: { ...world.env, PATH: dirname(installed().bin) + delimiter + world.env.PATH },
  })

test('every link between pages leads to a file, and to a heading that it has', () => {
  const anchorsOf = (page) =>
    [...textOf(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replaceAll(/[^\p{L}\d -]/gu, '')
        .replaceAll(' ', '-'),
    )
  const broken = PAGES.flatMap((page) =>
    [...textOf(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page
      const holds = existsSync(join(CHECKOUT, target)) && (!anchor || anchorsOf(target).includes(anchor))
      return holds ? [] : `${page}: ${link}`
    }),
  )
  expect(broken).toEqual([])
})

test("the manual's commands, contracts and settings work as they stand", async () => {
  const world = await easyWorld({ files: { 'longloop.yml': fileNamed('longloop.yml') } })
  writeFiles(world.home, {
    'profiles/longloop/cordis.patch.yml': BLOCKS.find((block) => block.includes('prices:')),
  })
  const run = async (line) => {
    const { id } = await statusOf(world)
    await shellOf(world, world.workspace)(['-c', line.replace(/R-\w+/, id)])
  }

  for (const line of linesThatStart('longloop run')) {
    world.write(brokenSum)
    await run(line)
  }
  for (const line of linesThatStart('longloop audit')) await run(line)

  world.write({ ...brokenSum, Makefile: 'report:\n\ttouch out.html\n', 'tests/auth.test.ts': '' })
  world.model.behaviour = rounds([say('Not yet.')])
  expect((await json(world, [...RUN, '--rounds', '1'])).budget.time.limit).toBe(8 * 3_600_000)
  for (const line of linesThatStart('longloop amend')) await run(line)

  world.write({
    'package.json': '{ "type": "module", "scripts": { "test": "node --test", "lint": "false" } }',
  })
  const session = await (await world.web()).session(world.workspace)
  for (const line of linesThatStart('/run ')) {
    if (line.includes('make ') && !available('make', !spawnSync('make', ['-v']).error)) continue
    expect(await session.command(line), line).toMatchObject({ kind: 'success' })
    await session.command('/run stop')
  }

  for (const contract of BLOCKS.filter((block) => /^objective:/m.test(block))) {
    writeFileSync(join(world.root, 'contract.yml'), contract)
    expect(await readContractFile('contract.yml', world.root)).toHaveProperty('objective')
  }
})

test.runIf(available('git', !spawnSync('git', ['--version']).error))(
  "the manual's scripts run one contract over several repositories of a new DSH home at once",
  async () => {
    const world = await easyWorld({ bundle: false })
    const at = (path) => join(world.root, path)
    writeFiles(world.root, {
      'longloop.yml': fileNamed('longloop.yml'),
      'longloop-job.sh': fileNamed('longloop-job.sh'),
      'longloop-all.sh': fileNamed('longloop-all.sh'),
    })
    writeFiles(at('api'), brokenSum)
    writeFiles(at('web'), { ...brokenSum, 'package.json': '{ "scripts": { "test": "no-such-runner" } }' })
    const commit =
      'git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm start'
    for (const repository of ['api', 'web']) await shellOf(world, at(repository))(['-c', commit])

    const args = ['longloop-all.sh', at('longloop.yml'), at('out'), 'api', 'web']
    await expect(shellOf(world, world.root)(args)).rejects.toMatchObject({
      code: 1,
      stdout: 'api 0\nweb 2\n',
    })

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
  },
)
