import { hasVerificationAllowance } from '@longloop/governors'
import type { HostListener, Session, ToolCall } from 'longloop'
import { isLive, rungOf } from 'longloop/run'
import type { Store } from 'longloop/store'
import { costOf, type DriverConfig } from '../config.ts'
import type { Member } from './crew.ts'
import type { Drive } from './drive.ts'
import type { Drives } from './drives.ts'
import { guardReader } from './readers.ts'

const LOOKS_IN = /^(job_list|list_agents) |\bsleep\b/i

/** Whether a call only looks in on background work. `job_output` says so itself. */
const isPoll = (drive: Drive, { name, args }: ToolCall) =>
  drive.crew.liveJobs().length > 0 &&
  LOOKS_IN.test(`${name} ${/^(bash|pwsh)$/.test(name) ? JSON.stringify(args) : ''}`)

function adoptSubagent({ run, crew, journal }: Drive, child: Session): void {
  if (crew.wasHelper(child.id)) return crew.add(child, { role: 'helper' }, 'subagent')
  const surplus = run.spent.subagents >= run.contract.budget.subagents
  crew.add(child, { role: surplus ? 'surplus' : 'helper' }, 'subagent')
  if (!surplus) journal.append({ type: 'subagent-started' })
}

/** Holds the limits inside a turn. A person's own turn is charged, but never cut. */
function enforceLimits(drive: Drive, member: Member): void {
  const { run, round } = drive
  const { session } = member
  if (member.role === 'owner' && !round?.isWorkedBy(session)) return
  const isSpent =
    member.role === 'reader' && member.verifying
      ? !hasVerificationAllowance(run)
      : member.role === 'surplus' || drive.isOverLimit(Date.now())
  const endsRound = isSpent || drive.isHalted
  if (endsRound || member.calls >= run.policy.toolCallsPerRound) session.cutTurn()
  if (endsRound && member.role !== 'reader') round?.cut()
}

function endAsk(drive: Drive, session: Session, reached: boolean): void {
  const { round, journal } = drive
  const question = round?.question
  if (!round?.isWorkedBy(session) || question === undefined) return
  round.question = undefined
  drive.moveTo('running')
  if (reached) return
  journal.append({
    type: 'blocker-reported',
    blocker: { kind: 'needs-human', blocker: question, attempted: [] },
  })
  round.cut()
}

/** Routes what the host reports to the Run that the session works for. Other sessions pass untouched. */
// oxlint-disable-next-line max-lines-per-function -- one flat table, a host event to a method
export function listenerFor(drives: Drives, store: Store, config: DriverConfig): HostListener {
  /** A failure here pauses the Run; thrown into the host, it would only fail one step. */
  function forCrew<Result>(
    sessionId: string | undefined,
    act: (drive: Drive, member: Member) => Result,
  ): Result | undefined {
    const found = sessionId === undefined ? undefined : drives.of(sessionId)
    try {
      return found && act(found.drive, found.member)
    } catch (error) {
      found?.drive.fail(error)
      return undefined
    }
  }

  return {
    created: (child) => forCrew(child.parent, (drive) => adoptSubagent(drive, child)),
    disposed: ({ id }) =>
      forCrew(id, (drive, { role }) => {
        if (role === 'owner')
          drive.halt({ to: 'suspended', reason: 'interrupted', detail: 'Its session was closed.' })
        else drive.crew.remove(id)
      }),
    personSpoke: ({ id }, text) =>
      forCrew(id, (drive) => {
        if (text.trim())
          drive.journal.append({
            type: 'pinned',
            text,
            kind: drive.run.pending.question ? 'answer' : 'steering',
          })
        if (drive.round) drive.round.overtaken = true
        drive.stir()
      }),
    goalArmed(session) {
      const tenancy = store.tenancyOf(session.cwd)
      const run = tenancy && store.findIfSound({ workspace: session.cwd, id: tenancy.current })
      if (run?.session === session.id && isLive(run.state)) session.disarmGoal()
    },
    admit: (session, messageId) =>
      forCrew(session.id, ({ round }) => round?.admit(session, messageId)) ?? false,
    defersNotices: (session) =>
      forCrew(
        session.id,
        ({ round }, { role }) => role === 'owner' || (role === 'fresh' && !round?.isWorkedBy(session)),
      ) ?? drives.hasJustStopped(session.id),
    isIndependent: ({ id }) => drives.of(id)?.member.role === 'reader',
    beforeStep: (session) => forCrew(session.id, enforceLimits),
    routeOf: (session) =>
      forCrew(session.id, ({ run, round }, { role }) =>
        role === 'helper' || round?.isWorkedBy(session) ? rungOf(run, Date.now())?.model : undefined,
      ),
    modelCalled: (sessionId, { usage, model, aside }) =>
      forCrew(sessionId, (drive, member) => {
        const cost = costOf(config, model, usage)
        drive.journal.append({
          type: 'model-called',
          usage,
          cost: cost ?? 0,
          verification: member.role === 'reader' && member.verifying,
        })
        if (cost === undefined && drive.run.contract.budget.cost !== undefined)
          throw new Error(`The Run has a cost limit, but the longloop-driver row has no price for ${model}.`)
        const window = member.session.contextWindow()
        if (window && !aside && drive.round?.isWorkedBy(member.session))
          drive.round.context = Math.min(1, (usage.input + usage.cacheReads + usage.output) / window)
      }),
    said: (session, text) =>
      forCrew(session.id, ({ round }) => {
        if (round?.isWorkedBy(session) && text.trim()) round.lastWords = text
      }),
    guard: (session, call) =>
      forCrew(session.id, ({ gate, run }, member) =>
        member.role === 'reader'
          ? guardReader(call, member.root, session.cwd)
          : gate.verifier.guard(run.contract, call),
      ),
    toolFinished: (session, call, { text, failed, exitCode, jobRunning }) =>
      forCrew(session.id, (drive, member) => {
        member.calls++
        if (member.role === 'reader') return
        drive.journal.append({ type: 'tool-called' })
        drive.meter.record({
          ...call,
          result: text,
          failed,
          exitCode,
          polledLiveJob: jobRunning ?? isPoll(drive, call),
        })
      }),
    asked: (session, question) =>
      forCrew(session.id, (drive) => {
        if (!drive.round?.isWorkedBy(session)) return
        drive.round.question = question
        drive.waitForAnswer(question)
      }),
    askEnded: (session, { reached, answer }) =>
      forCrew(session.id, (drive) => {
        if (answer) drive.journal.append({ type: 'pinned', text: answer, kind: 'answer' })
        endAsk(drive, session, reached)
      }),
    turnEnded: (session, end) =>
      forCrew(session.id, (drive, member) => {
        const { role } = member
        Object.assign(member, { calls: 0, lastEnd: end })
        if (drive.round?.isWorkedBy(session)) drive.round.finish(end)
        if (end.outcome === 'cancelled' && (role === 'owner' || role === 'fresh'))
          drive.halt({ to: 'paused', reason: 'user', detail: 'A person cancelled the turn.' })
      }),
  }
}
