/** The arguments that start a Run on `brokenSum`. */
export const RUN = ['run', 'fix it', '--check', 'node --test']

/** Runs `longloop … --json`. Parsing all of stdout is what shows that it holds exactly one object. */
export async function json(world, args, place?) {
  const { code, stdout, stderr } = await world.longloop([...args, '--json'], place)
  return { code, stderr, ...JSON.parse(stdout) }
}

export const statusOf = (world, cwd = world.workspace) => json(world, ['status'], { cwd })
