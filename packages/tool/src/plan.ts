import { refusals } from '@longloop/prompt/text/replies'
import type { Run } from 'longloop/run'
import { Task, Text } from 'longloop/schema'
import { gistOf, LIMITS, LongLoopError } from 'longloop/util'
import { inScope } from 'longloop/util/scope'
import { z } from 'zod'

export const PlanRequest = z.strictObject({
  tasks: z
    .array(
      z.strictObject({
        id: z.string().optional().describe('T1, T2… by position unless given'),
        title: Text,
        status: Task.shape.status.default('pending'),
        addresses: Task.shape.addresses.describe('Criterion ids'),
        dependsOn: Task.shape.dependsOn.default([]),
        verify: Text.optional().describe('A command that must pass once it is done'),
        writeScope: Task.shape.writeScope.default([]).describe('Paths or globs'),
      }),
    )
    .max(LIMITS.tasks, `must hold at most ${LIMITS.tasks} tasks`),
})

export const refusal = (message: string) => new LongLoopError('bad-input', message)

export function assertCriteria({ contract }: Run, ids: string[]): void {
  const known = contract.acceptance.map(({ id }) => id)
  const unknown = [...new Set(ids)].filter((id) => !known.includes(id))
  if (unknown.length > 0) throw refusal(refusals.unknownCriteria(unknown, known))
}

function assertOrderable(tasks: Task[]): void {
  const ids = new Set<string>()
  for (const { id } of tasks) {
    if (ids.has(id)) throw refusal(refusals.duplicateTask(id))
    ids.add(id)
  }
  for (const { id, dependsOn } of tasks) {
    const missing = dependsOn.find((other) => !ids.has(other))
    if (missing !== undefined) throw refusal(refusals.unknownDependency(id, missing))
  }
  let size: number
  do {
    size = ids.size
    for (const { id, dependsOn } of tasks) if (!dependsOn.some((other) => ids.has(other))) ids.delete(id)
  } while (ids.size < size)
  if (size > 0) throw refusal(refusals.cycle([...ids]))
}

function assertSeparateScopes(tasks: Task[]): void {
  // Each scope is tried on the other's entries, which are read as paths even where they are globs.
  const active = tasks
    .filter(({ status }) => status === 'in-progress')
    .map(({ id, writeScope }) => ({ id, writeScope, covers: inScope(writeScope) }))
  for (const [index, task] of active.entries()) {
    const rival = active
      .slice(index + 1)
      .find(({ writeScope, covers }) => writeScope.some(task.covers) || task.writeScope.some(covers))
    if (rival) throw refusal(refusals.overlap(task.id, rival.id))
  }
}

function assertNewApproach(run: Run, tasks: Task[]): void {
  const openTitles = (plan: Task[]) =>
    plan.filter(({ status }) => status !== 'done').map(({ title }) => gistOf(title))
  const titles = openTitles(tasks)
  if (titles.length > 0 && titles.toSorted().join('\n') === openTitles(run.plan).toSorted().join('\n'))
    throw refusal(refusals.samePlan)
  const deadEnd = run.notes.find(({ kind, text }) => kind === 'dead-end' && titles.includes(gistOf(text)))
  if (deadEnd) throw refusal(refusals.deadEnd(deadEnd.text))
}

/** The plan as it will be recorded. Throws what is wrong with it. */
export function checkPlan(run: Run, request: z.output<typeof PlanRequest>): Task[] {
  const tasks = request.tasks.map((task, index) => ({ ...task, id: task.id ?? `T${index + 1}` }))
  assertCriteria(
    run,
    tasks.flatMap(({ addresses }) => addresses),
  )
  assertOrderable(tasks)
  assertSeparateScopes(tasks)
  if (run.pending.replan) assertNewApproach(run, tasks)
  return tasks
}
