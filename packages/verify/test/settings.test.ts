import { expect, test } from 'vitest'
import { objections, Workspace } from './gate/workspace.ts'

test('a process with other settings judges a Run by those that it started with', async () => {
  const files = { '.gitignore': 'data\n', 'data/a': '', 'data/b': '', 'README.md': '' }
  const workspace = new Workspace(files, { git: false })
  await workspace.start('test -f fixed && test -f data/a')
  workspace.write({ fixed: '' })

  // These would keep `data` out of the room.
  workspace.config.tree = { ignoredFolderFiles: 1 }
  await workspace.verifier.close()
  workspace.verifier = workspace.open()
  expect(objections(await workspace.claim())).toBe('')
  await expect(workspace.start('test -f data/a', { gateOnly: true })).resolves.toMatchObject({
    preflight: { verdict: { status: 'fail' } },
  })
})
