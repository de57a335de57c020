import { globSync } from 'node:fs'
import { join } from 'node:path'
import { until } from '@longloop/fixtures'

/** The arguments that start a Run on `brokenSum`. */
export const RUN = ['run', 'fix it', '--check', 'node --test']

/** Runs `longloop … --json`. Parsing all of stdout is what shows that it holds exactly one object. */
export async function json(world, args, place?) {
  const { code, stdout, stderr } = await world.longloop([...args, '--json'], place)
  return { code, stderr, ...JSON.parse(stdout) }
}

export const journalsOf = (world) =>
  globSync('longloop/workspaces/*/runs/*/journal.jsonl', { cwd: world.home }).map((path) =>
    join(world.home, path),
  )

export const reachRound = (world, round) =>
  until(() => world.model.requests.some((request) => request.round === round))
