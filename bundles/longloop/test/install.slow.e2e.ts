import { execFileSync, spawnSync } from 'node:child_process'
import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { available, CHECKOUT, HOST, installed, until } from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { easyWorld } from './support/projects.ts'
import { finishRun, statusText } from './support/web.ts'

const commit = spawnSync('git', ['rev-parse', 'HEAD'], { cwd: CHECKOUT, encoding: 'utf8' }).stdout?.trim()
const add = (world, ...args) => world.dsh('plugin', '--profile', 'web', 'add', ...args)
const replaceIn = (path, from, to) => writeFileSync(path, readFileSync(path, 'utf8').replace(from, to))
const ourPreset = async (web) => (await web.api.presets()).presets.find(({ id }) => id === 'longloop')

/** The tarball of a next version, whose preset describes itself differently. */
function nextRelease(world) {
  const folder = join(world.root, 'next')
  cpSync(installed().bundle, folder, { recursive: true })
  replaceIn(join(folder, 'package.json'), /"version": ".*"/, '"version": "99.0.0"')
  replaceIn(join(folder, 'lib/index.js'), 'The standard coding agent', 'The upgraded coding agent')
  execFileSync('npm', ['pack', '--ignore-scripts', '--silent'], { cwd: folder })
  return join(folder, 'dsh-longloop-99.0.0.tgz')
}

/** Renames the preset, in the way that this host offers. */
function editPreset(world) {
  const folder = join(world.home, '.agent-presets', 'longloop')
  if (existsSync(folder)) return replaceIn(join(folder, 'preset.yml'), 'name: LongLoop', 'name: Mine')
  const config = { id: 'longloop', name: 'Mine', plugins: [{ id: 'run', name: 'dsh-longloop/command' }] }
  const row = { insert: [{ id: 'mine', name: '@deepseek-ai/dsh-agent-preset', config }] }
  appendFileSync(join(world.home, 'profiles', 'web', 'cordis.patch.yml'), `- ${JSON.stringify(row)}\n`)
}

test('the tarball needs no other package, and installs into an empty home', async () => {
  const world = await easyWorld({ bundle: false })
  const manifest = JSON.parse(readFileSync(join(installed().bundle, 'package.json'), 'utf8'))
  expect({ ...manifest.dependencies, ...manifest.peerDependencies }).toEqual({})

  await add(world, installed().tarball, ...HOST.repairs)

  await finishRun(world, await world.web())
})

test.runIf(available('a git checkout', commit))('the last commit installs from its git URL', async () => {
  const world = await easyWorld({ bundle: false })
  const url = `git+${pathToFileURL(CHECKOUT.replace(/[\\/]$/, '')).href}#${commit}&path:/bundles/longloop`

  await add(world, url, ...HOST.repairs, `--allow-build=dsh-longloop@${url}`)

  expect(readFileSync(join(world.home, 'profiles/web/package.json'), 'utf8')).toContain('git+file:')
  await finishRun(world, await world.web())
})

test('an upgrade keeps Runs, and brings the preset up to date', async () => {
  const world = await easyWorld()
  const web = await world.web()
  const { session, id } = await finishRun(world, web)
  await web.stop()

  await add(world, nextRelease(world))
  await web.start()

  await until(async () => (await ourPreset(web))?.description.startsWith('The upgraded'))
  expect(await statusText(session)).toMatch(`${id} is done`)
})

test('an upgrade leaves an edited preset alone', async () => {
  const world = await easyWorld()
  const web = await world.web()
  await web.session(world.workspace)
  await web.stop()
  editPreset(world)

  await add(world, nextRelease(world))
  await web.start()

  const session = await web.session(world.workspace)
  expect(await session.command('/run list')).toMatchObject({ kind: 'success' })
  expect(await ourPreset(web)).toMatchObject({ name: 'Mine' })
})

test('profiles that share a home share its Runs, and one without the bundle is unharmed', async () => {
  const world = await easyWorld()
  const profiles = join(world.home, 'profiles')
  for (const name of ['second', 'plain'])
    cpSync(join(profiles, 'web'), join(profiles, name), { recursive: true, verbatimSymlinks: true })
  await world.dsh('plugin', '--profile', 'plain', 'remove', 'dsh-longloop')
  const first = await world.web()
  const second = await world.web({ profile: 'second' })
  const plain = await world.web({ profile: 'plain' })

  const { id } = await finishRun(world, first)

  expect(await statusText(await second.session(world.workspace))).toMatch(`${id} is done`)
  await (await plain.session(world.workspace, 'standard')).chat('Hello')
  expect(world.model.requests.at(-1).tools).not.toContain('run_finish')
})
