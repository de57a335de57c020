import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { until } from '@longloop/fixtures'

// Read straight from the DSH home, with none of the product's code.

export const journalsOf = (world) =>
  globSync('longloop/workspaces/*/runs/*/journal.jsonl', { cwd: world.home }).map((path) =>
    join(world.home, path),
  )

/** The events of the workspace's newest Run. */
export function journalOf(world, workspace = world.workspace) {
  const journals = journalsOf(world)
    .map((path) =>
      readFileSync(path, 'utf8')
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line)),
    )
    .filter(([first]) => first?.event.workspace === workspace)
    .sort((a, b) => b[0].at - a[0].at)
  return journals[0]?.map(({ event }) => event) ?? []
}

export const eventsOf = (world, type, workspace?) =>
  journalOf(world, workspace).filter((event) => event.type === type)

export const lastMove = (world, workspace?) => eventsOf(world, 'moved', workspace).at(-1)

export const untilState = (world, state) => until(() => lastMove(world)?.to === state && lastMove(world))
