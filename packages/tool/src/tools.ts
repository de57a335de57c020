import { refusals, replies } from '@longloop/prompt/text/replies'
import type { Control, Work } from 'longloop'
import type { Tool, ToolContext } from 'longloop/dsh/model-facing'
import { requiredCriteria, withoutEvidence } from 'longloop/run'
import { Blocker, criterionFields, Evidence, Note, Text } from 'longloop/schema'
import { z } from 'zod'
import { assertCriteria, checkPlan, PlanRequest, refusal } from './plan.ts'

const tool = <Schema extends z.ZodType>(definition: Tool<Schema>): Tool => definition

const Words = Text.max(8000)
const Ids = z.array(z.string())

/** Nothing here lifts isolation or sets a limit: preflight runs these checks before any person has seen them. */
const Proposal = z.strictObject({
  objective: Text,
  acceptance: z
    .array(
      z.strictObject({
        statement: Text,
        check: Text.optional().describe('A shell command'),
        weight: criterionFields.weight,
      }),
    )
    .optional(),
  freeze: z.array(Text).optional(),
  constraints: z.array(Text).optional(),
  nonGoals: z.array(Text).optional(),
})

// oxlint-disable-next-line max-lines-per-function -- one flat table, a tool to an entry
export function toolsFor(control: Control): Tool[] {
  function workOf({ session }: ToolContext): Work {
    const work = control.workOf(session)
    if (!work) throw refusal(refusals.noRun)
    return work
  }
  function workerOf(context: ToolContext): Work {
    const work = workOf(context)
    if (work.role !== 'worker') throw refusal(refusals.helper)
    return work
  }

  return [
    tool({
      name: 'run_start',
      description:
        'Propose a LongLoop Run for a long task with a checkable end. It is a draft until the person confirms it.',
      parameters: Proposal,
      run: async (contract, { session, signal }) =>
        replies.proposed(await control.propose(session, contract, signal)),
    }),
    tool({
      name: 'run_plan',
      description: "Replace the Run's plan.",
      parameters: PlanRequest,
      run(request, context) {
        const work = workerOf(context)
        const tasks = checkPlan(work.run, request)
        work.plan(tasks)
        const ids = work.run.contract.acceptance.map(({ id }) => id)
        return replies.planned(ids.filter((id) => !tasks.some(({ addresses }) => addresses.includes(id))))
      },
    }),
    tool({
      name: 'run_note',
      description: 'Record something that later rounds must know.',
      parameters: z.strictObject({
        kind: Note.shape.kind,
        text: Words,
        check: Words.optional().describe('For a dead end: the command, file or error that shows it'),
      }),
      run(note, context) {
        if (note.kind === 'dead-end' && !note.check) throw refusal(refusals.uncheckableDeadEnd)
        workOf(context).note(note)
        return replies.noted
      },
    }),
    tool({
      name: 'run_evidence',
      description: 'Register evidence for criteria. One that has no check needs some.',
      parameters: z.strictObject({
        kind: Evidence.shape.kind,
        pointer: Words,
        criteria: Evidence.shape.criteria,
      }),
      async run(given, context) {
        const work = workOf(context)
        assertCriteria(work.run, given.criteria)
        const { id } = await work.addEvidence(given)
        return replies.evidenced(
          id,
          withoutEvidence(work.run, requiredCriteria(work.run.contract)).map((criterion) => criterion.id),
        )
      },
    }),
    tool({
      name: 'run_status',
      description: "Read the Run's budget, last verdict, plan and notes.",
      parameters: z.object({}),
      run(_, { cwd }) {
        const run = control.find(cwd)
        return run ? replies.status(run, Date.now()) : refusals.noRun
      },
    }),
    tool({
      name: 'run_verify',
      description: 'Run the gate now, on all criteria or only those given.',
      parameters: z.strictObject({ criteria: Ids.optional() }),
      async run({ criteria = [] }, context) {
        const work = workerOf(context)
        assertCriteria(work.run, criteria)
        return replies.verified(await work.verify(criteria.length > 0 ? criteria : undefined, context.signal))
      },
    }),
    tool({
      name: 'run_finish',
      description: 'Claim that the contract is met. Ends the turn; the gate decides.',
      parameters: z.strictObject({ summary: Words, evidenceIds: Ids.default([]) }),
      run({ summary, evidenceIds }, context) {
        const work = workerOf(context)
        const isKnown = (id: string) => work.run.evidence.some((evidence) => evidence.id === id)
        work.claim(summary, evidenceIds.filter(isKnown))
        context.endTurn()
        return replies.claimed(evidenceIds.filter((id) => !isKnown(id)))
      },
    }),
    tool({
      name: 'run_block',
      description:
        'Report what stops you. Ends the turn. needs-human is only for a decision about the goal, something only the person knows or holds, or an irreversible act. dispute says that a check or an existing test is wrong.',
      parameters: z.strictObject({
        blocker: Words,
        attempted: z.array(Words).min(1, 'must not be empty'),
        kind: Blocker.shape.kind.default('blocker'),
      }),
      run(blocker, context) {
        workerOf(context).block(blocker)
        context.endTurn()
        return replies.blocked[blocker.kind]
      },
    }),
    tool({
      name: 'run_handoff',
      description: 'Write the handoff, with a note for whoever works next. Ends the turn.',
      parameters: z.strictObject({
        carryForward: Words,
        summary: Words.optional(),
        nextStep: Words.optional(),
      }),
      async run(report, context) {
        const path = await workerOf(context).handOff(report)
        context.endTurn()
        return replies.handedOff(path)
      },
    }),
  ]
}
