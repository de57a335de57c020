import type { Caller, Control } from 'longloop'
import type { Run } from 'longloop/run'
import { LongLoopError } from 'longloop/util'
import type { Request } from './grammar/parse.ts'
import { prefixOf, type Surface } from './grammar/table.ts'

/** The part of `Control` that commands use. */
export type Runs = Pick<
  Control,
  'start' | 'send' | 'find' | 'list' | 'damaged' | 'currentTree' | 'handoff' | 'diff' | 'verify' | 'prune'
>

export interface Scene {
  runs: Runs
  caller: Caller
  surface: Surface
  signal: AbortSignal
}

export interface Reply {
  text: string
  /** What `--json` prints. */
  json: object
  /** The Run that the command started or acted on. */
  run?: Run
  /** The command worked, and its answer is no. */
  negative?: boolean
}

export type Handler = (request: Request, scene: Scene) => Reply | Promise<Reply>

export function runOf({ id }: Request, { runs, caller, surface }: Scene): Run {
  const run = runs.find(caller.workspace, id)
  if (run) return run
  const start = `${prefixOf(surface)} ${surface === 'terminal' ? 'run ' : ''}OBJECTIVE`
  throw new LongLoopError(
    'not-found',
    id ? `${caller.workspace} has no Run ${id}.` : `${caller.workspace} has no Run. Start one with: ${start}`,
  )
}
