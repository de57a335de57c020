import { statSync, writeFileSync } from 'node:fs'
import { uptime } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { openRoom, RoomConfig } from '../src/room/index.ts'
import { hashOf } from '../src/tree/disk.ts'
import { Objects } from '../src/tree/objects.ts'
import { project } from './support/rooms.ts'

vi.mock('node:os', { spy: true })

it('trusts no record from before the machine restarted, when writes may have been lost', async () => {
  const { run, tree, snapshot } = project('portable', { 'a.txt': 'a' })
  const visitAnew = async () =>
    openRoom(tree, RoomConfig.parse({ isolation: 'portable' })).visit(await snapshot(), ({ path }) =>
      Promise.resolve(statSync(join(path, 'a.txt')).ctimeMs),
    )
  await run('true')
  const written = await visitAnew()
  vi.mocked(uptime).mockReturnValue(1)
  onTestFinished(() => vi.mocked(uptime).mockRestore())
  expect(await visitAnew()).toBeGreaterThan(written)
})

it('starts a check although the clock was set back after the copy was made', async () => {
  const { run } = project('portable', { 'a.txt': 'a' })
  await run('true')
  vi.setSystemTime(Date.now() - 3_600_000)
  onTestFinished(() => void vi.useRealTimers())
  expect((await run('cat a.txt')).stdout).toBe('a')
})

it('takes a file whose stored copy is damaged from the workspace, but only while that is the same', async () => {
  const { run, room, tree, snapshot, write } = project('portable', { 'a.txt': 'sound' })
  const visit = await snapshot()
  writeFileSync(new Objects(tree.place.store).pathOf(hashOf('sound')), 'rot')
  expect((await run('cat a.txt', visit)).stdout).toBe('sound')
  await room.clear()
  write({ 'a.txt': 'other' })
  await expect(run('cat a.txt', visit)).rejects.toThrow('no sound copy')
})
