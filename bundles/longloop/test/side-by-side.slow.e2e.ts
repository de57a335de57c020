import { chmodSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { bash, createWorld, DSH, rounds, until, writeFiles } from '@longloop/fixtures'
import { expect, test } from 'vitest'
import { lastMove } from './support/journal.ts'
import { FIXED, README } from './support/projects.ts'
import { json } from './support/terminal.ts'
import { startOnWeb } from './support/web.ts'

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

test('a longloop command starts though another dsh empties the profile under it', async () => {
  const world = await createWorld({ files: README, agent: rounds([bash('touch fixed')]) })
  // The first boot has the window held open for it, which a real rival opens for an instant.
  const wrapper = join(world.root, 'bin', 'dsh')
  writeFiles(world.root, {
    'bin/dsh': `#!/bin/sh
[ -e "$0.booted" ] && exec "${DSH}" "$@"
touch "$0.booted"
(while [ ! -e "$0.ended" ]; do : > cordis.yml; done) &
"${DSH}" "$@"; code=$?
touch "$0.ended"; wait; exit $code`,
  })
  chmodSync(wrapper, 0o755)
  const env = { PATH: `${dirname(wrapper)}:${world.env.PATH}` }
  const { state, stderr } = await json(world, ['run', 'fix it', ...FIXED], { env })
  expect(state, stderr).toBe('done')
})
