import { join } from 'node:path'
import { bash, createWorld, rounds, until } from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { FIXED, lastMove, startOnWeb } from './runs.ts'

const NAMES = Array.from({ length: 20 }, (_, n) => `project-${n}`)

test('twenty Runs in twenty workspaces of one host are in flight at once, and all finish', async () => {
  const everyoneHasBegun = Promise.withResolvers<void>()
  const begin = async () => {
    if (world.model.requests.length === NAMES.length) everyoneHasBegun.resolve()
    await everyoneHasBegun.promise
    return bash('touch begun')
  }
  const files = Object.fromEntries(NAMES.map((name) => [`${name}/README.md`, name]))
  const world = await createWorld({ files, agent: rounds([begin], [bash('touch fixed')]) })
  const web = await world.web()
  const folders = NAMES.map((name) => join(world.workspace, name))
  await Promise.all(folders.map((folder) => startOnWeb(web, folder, ['fix it', ...FIXED])))
  const stops = await Promise.all(folders.map((folder) => until(() => lastMove(world, folder)?.reason)))
  expect(stops).toEqual(NAMES.map(() => 'verified'))
  expect(NAMES.filter((name) => !world.has(`${name}/fixed`))).toEqual([])
})
