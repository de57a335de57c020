import type { Attempt, Caller, Control, StartOptions } from 'longloop'
import { isDriven, isFinal, type Run } from 'longloop/run'
import type { ContractInput } from 'longloop/schema'
import { canonical } from 'longloop/store'
import { whilePruning, whileStoring } from 'longloop/store/writer'
import { failureOf, LongLoopError } from 'longloop/util'
import { listenerFor } from '../drive/listener.ts'
import { workOn } from '../drive/work.ts'
import { verifyAside } from '../gate.ts'
import { diffOf, handoffNow } from '../records/views.ts'
import { Desk, type Parts } from './desk.ts'
import { send } from './send.ts'
import { readContract, start } from './start.ts'

const KEPT_FINISHED_RUNS = 3

const located = (caller: Caller): Caller => ({ ...caller, workspace: canonical(caller.workspace) })

function find({ store, drives }: Desk, workspace: string, id?: string): Run | undefined {
  const driven = drives.get(id ?? store.tenancyOf(workspace)?.current ?? '')?.run
  return driven?.workspace === canonical(workspace) ? driven : store.find(workspace, id)
}

function mustFind(desk: Desk, workspace: string, id?: string): Run {
  const run = find(desk, workspace, id)
  if (!run) throw new LongLoopError('not-found', `There is no Run${id ? ` ${id}` : ''} in ${workspace}.`)
  return run
}

async function verify(desk: Desk, caller: Caller, input?: ContractInput, signal?: AbortSignal) {
  const verifier = desk.verifierOf(caller.workspace)
  const context = desk.gateContext(caller, signal)
  const storing = <Result>(work: () => Promise<Result>) => whileStoring(desk.store, caller.workspace, work)
  if (input) {
    const { request, settled } = readContract(desk, input)
    const { contract, preflight } = await storing(() =>
      verifier.preflight(request, { ...settled, gateOnly: true }, context),
    )
    return { contract, verdict: preflight.verdict }
  }
  const run = mustFind(desk, caller.workspace)
  return { contract: run.contract, verdict: await storing(() => verifyAside(verifier, run, context)) }
}

function prune(desk: Desk, workspace: string, keep: number) {
  // Not `list`, which passes over a damaged journal: its snapshots would be dropped unread.
  const runs = desk.store.ids(workspace).flatMap((id) => find(desk, workspace, id) ?? [])
  const driven = runs.find(({ state }) => isDriven(state))
  if (driven)
    throw new LongLoopError('refused', `${driven.id} is ${driven.state}: prune when it has stopped.`)
  const old = runs
    .filter(({ state }) => isFinal(state))
    .sort((a, b) => b.createdAt - a.createdAt)
    .slice(keep)
  const treesOf = (run: Run) => Object.keys(run.history.trees)
  return desk.verifierOf(workspace).prune(
    runs.map((run) => ({
      preflight: run.preflight,
      verdict: run.verdict,
      trees: old.includes(run) ? [] : treesOf(run),
    })),
  )
}

export function createControl(parts: Parts): Control {
  const desk = new Desk(parts)
  const { store, drives, host } = desk
  const attempts = new Map<string, Attempt>()
  host?.listen(listenerFor(drives, store, desk.config))

  async function attempt(
    caller: Caller,
    input: ContractInput,
    options: StartOptions,
    proposedBy: Run['proposedBy'],
  ) {
    const session = caller.session ?? ''
    const onStep = (step: string) =>
      attempts.set(session, { status: 'preflight', objective: input.objective, step })
    try {
      const run = await start(desk, located(caller), input, { ...options, proposedBy, onStep })
      attempts.delete(session)
      return run
    } catch (error) {
      attempts.set(session, { status: 'failed', ...failureOf(error) })
      throw error
    }
  }

  return {
    start: (caller, input, options = {}) => attempt(caller, input, options, 'person'),
    async propose(session, input, signal) {
      const workspace = host?.session(session)?.cwd
      if (workspace === undefined) throw new LongLoopError('not-found', `There is no session ${session}.`)
      return attempt({ workspace, session }, input, { draft: true, signal }, 'model')
    },
    send: async (caller, intent, id) =>
      send(desk, located(caller), mustFind(desk, caller.workspace, id), intent),

    find: (workspace, id) => find(desk, workspace, id),
    list: (workspace) => store.list(workspace),
    damaged: (workspace) => store.damaged(workspace),
    currentTree: (run) => desk.verifierOf(run.workspace).digest(run.preflight),
    handoff: (run) => handoffNow(run, desk.verifierOf(run.workspace)),
    diff: (run, snapshot) => diffOf(run, desk.verifierOf(run.workspace), snapshot),
    verify: (caller, input, signal) => verify(desk, located(caller), input, signal),
    prune: (workspace, keep = KEPT_FINISHED_RUNS) =>
      whilePruning(store, workspace, () => prune(desk, canonical(workspace), keep)),

    attempt: (session) => attempts.get(session),
    reportFailure(session, failure) {
      if (failure) attempts.set(session, { status: 'failed', ...failure })
      else attempts.delete(session)
    },
    watch(listener) {
      desk.watchers.add(listener)
      return () => desk.watchers.delete(listener)
    },
    settled: drives.settled,
    async suspend(why) {
      const driven = drives.all()
      for (const drive of driven) drive.halt({ to: 'suspended', reason: 'interrupted', detail: why })
      await Promise.allSettled(driven.map(({ run }) => drives.settled(run.id)))
    },
    children: (id) =>
      (drives.get(id)?.crew.children() ?? []).map(({ session, role, label, startedAt }) => ({
        session: session.id,
        role,
        label,
        startedAt,
      })),
    workOf(session) {
      const { drive, member } = drives.of(session) ?? {}
      if (!drive || !member || member.role === 'reader') return undefined
      return workOn(drive, member.role === 'owner' || member.role === 'fresh' ? 'worker' : 'helper')
    },
  }
}
