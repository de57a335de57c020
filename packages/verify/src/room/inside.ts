import { basename, dirname, join, relative, resolve } from 'node:path'
import { isWithin } from 'longloop/paths'
import { clip, failureOf } from 'longloop/util'
import { realPath, statOf } from '../tree/disk.ts'
import { fromRoot } from '../tree/paths.ts'
import type { Builds } from './builds.ts'
import { watchJudge } from './judge.ts'
import { Tail } from './output.ts'
import { discard } from './pace.ts'
import type { Plan } from './plan.ts'
import { type Ending, launch, prepare } from './process.ts'
import type { Relocation } from './relocate.ts'
import { maskFor } from './secrets.ts'
import type { Slot } from './slot.ts'
import type { Inside, RunRequest, RunResult } from './types.ts'

/** Puts `argv` in the sandbox. `cwd` and `judge` are paths from the project's root. */
export type Enclose = (argv: string[], cwd: string, judge: string[]) => Promise<string[]> | string[]

export interface Setting extends Pick<Inside, 'isolation' | 'env' | 'withheld'> {
  plan: Plan
  slot: Slot
  builds: Builds
  relocation: Relocation
  enclose: Enclose
  outputBytes: number
  signal: AbortSignal | undefined
}

const SHELL_COULD_NOT_START =
  /not found|no such file|permission denied|cannot execute|bad interpreter|is a directory/i

/** Shells keep 126 and 127 for a program that they could not start, but a program may also exit with them. */
function whyUnrunnable({ started, timedOut, exitCode }: Ending, stderr: string): string | undefined {
  if (timedOut || (started && exitCode !== 126 && exitCode !== 127)) return undefined
  const lines = stderr.slice(-4000).trim().split('\n')
  const cause = started
    ? lines.findLast((line) => SHELL_COULD_NOT_START.test(line))
    : `the sandbox failed: ${lines.at(-1)}`
  return cause && clip(cause.replace(/^\S*sh: ((line )?\d+: )?(exec: )?/, ''), 300)
}

async function run(setting: Setting, mask: Inside['mask'], request: RunRequest): Promise<RunResult> {
  const { plan, slot, relocation, isolation, env, signal } = setting
  signal?.throwIfAborted()
  await setting.builds.restore(signal)
  await slot.mirror.settle()
  const folder = plan.workspace
  const judge = new Map(request.judge?.map((path) => [fromRoot(plan.workspace, path), path]))
  const tails = { stdout: new Tail(setting.outputBytes), stderr: new Tail(setting.outputBytes) }
  const startedAt = performance.now()

  async function execute(): Promise<Ending> {
    const prepared = prepare(
      relocation.command(request.command),
      { ...env, PWD: join(relocation.seenAt, folder), ...request.env },
      plan.root,
    )
    let argv: string[]
    try {
      if (prepared.argv.some((word) => word.includes('\0')))
        throw new Error('the command holds a NUL character')
      argv = await setting.enclose(prepared.argv, folder, [...judge.keys()])
    } catch (error) {
      tails.stderr.add(failureOf(error).message)
      return { started: false, timedOut: false, exitCode: 1 }
    }
    signal?.throwIfAborted()
    return launch({
      argv,
      cwd: join(slot.copy, folder),
      env: prepared.env,
      timeoutMs: request.timeoutMs,
      signal,
      leaky: isolation.kind === 'portable',
      onOutput(text, stream) {
        tails[stream].add(text)
        request.onOutput?.(text, stream)
      },
    })
  }

  const { result: ending, changed } = await watchJudge(slot.copy, [...judge.keys()], execute)
  signal?.throwIfAborted()
  const stderr = tails.stderr.read(mask)
  const unrunnable = whyUnrunnable(ending, stderr)
  return {
    exitCode: ending.timedOut || unrunnable ? null : ending.exitCode,
    timedOut: ending.timedOut,
    ...(unrunnable && { unrunnable }),
    judgeChanged: [...changed].flatMap((path) => judge.get(path) ?? []),
    stdout: tails.stdout.read(mask),
    stderr,
    durationMs: Math.round(performance.now() - startedAt),
  }
}

export function insideOf(setting: Setting): Inside {
  const { plan, slot, relocation, isolation, env, withheld } = setting
  const { seenAt } = relocation
  const mask = maskFor(plan.root, plan.quarantined)
  const cwd = join(seenAt, plan.workspace)

  /** The real place of `path`, provided that it is in the room: a check may have left links to anywhere. */
  function reach(path: string): string | undefined {
    const seen = resolve(cwd, path)
    const isOwn = isWithin(slot.own, seen) || !isWithin(seenAt, seen)
    const real = realPath(isOwn ? seen : join(slot.copy, relative(seenAt, seen)))
    return real && (isWithin(slot.copy, real) || isWithin(slot.own, real)) ? real : undefined
  }

  return {
    isolation,
    path: join(slot.copy, plan.workspace),
    cwd,
    scratch: slot.scratch,
    env,
    withheld,
    run: (request) => run(setting, mask, request),
    mask,
    locate(path) {
      const real = reach(path)
      const stats = real === undefined ? undefined : statOf(real)
      return Promise.resolve(stats?.isFile() || stats?.isDirectory() ? real : undefined)
    },
    async remove(path) {
      const seen = resolve(cwd, path)
      const folder = reach(dirname(seen))
      if (folder) await discard(join(folder, basename(seen)))
    },
  }
}
