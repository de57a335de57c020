import { formatCommand } from 'longloop/run'
import type { Deliverable, Finding, Task } from 'longloop/schema'
import { clipStart, listOf } from 'longloop/util'
import { type Check, contractChecks, hasCheck, withoutRepeats } from '../checks.ts'
import { isInstalled } from '../judge/installed.ts'
import { matcherOf } from '../paths.ts'
import { failure } from './finding.ts'
import type { Gate } from './gate.ts'
import { type Delivery, judgeCheck, type Outcome } from './judge-check.ts'
import type { Condition } from './standing.ts'

const OUTPUT_IN_DETAIL = 600

/** A finding has no room for output, so the end of it goes into the detail. */
function explain({ result }: Outcome): string {
  const output = `${result.output?.stdout ?? ''}\n${result.output?.stderr ?? ''}`.trim()
  return result.status === 'pass' || output === ''
    ? result.detail
    : `${result.detail}\n${clipStart(output, OUTPUT_IN_DETAIL)}`
}

async function run(
  gate: Gate,
  delivery: Delivery,
  check: Check,
  about: Pick<Finding, 'stage' | 'subject' | 'enforced'>,
): Promise<Condition> {
  const outcome = await judgeCheck(gate, check, delivery)
  const status = outcome.result.status === 'pass' ? 'pass' : 'fail'
  return {
    outcome,
    finding: {
      ...about,
      status,
      detail: `${about.stage === 'toolchain' ? 'The toolchain' : about.subject} (\`${formatCommand(check.check)}\`): ${explain(outcome)}`,
    },
  }
}

async function whyUndelivered(gate: Gate, deliverable: Deliverable, present: string[]) {
  const subject = deliverable.path ?? deliverable.glob ?? ''
  const found = present.filter(matcherOf([subject]))
  if (found.length === 0)
    return deliverable.path ? `${subject} does not exist.` : `No file matches ${subject}.`
  if (!deliverable.tracked) return undefined
  const tracked = new Set(await gate.tree.tracked())
  const untracked = found.filter((path) => !tracked.has(path))
  return untracked.length === 0 ? undefined : `Not tracked in git: ${listOf(untracked)}.`
}

export async function deliverableConditions(gate: Gate, delivery: Delivery): Promise<Condition[]> {
  const { contract, tree, dependencies } = gate
  if (contract.deliverables.length === 0) return []
  // What a build hands over is often ignored by git.
  const files = [...(await tree.files(delivery.snapshot)), ...(await tree.files(dependencies.digest))]
  const present = files.map(({ path }) => path).filter((path) => !isInstalled(path, dependencies))
  present.push(...dependencies.withheld)
  const conditions: Condition[] = []
  for (const deliverable of contract.deliverables) {
    const subject = deliverable.path ?? deliverable.glob ?? ''
    const about = { stage: 'deliverable', subject, enforced: true } as const
    const problem = await whyUndelivered(gate, deliverable, present)
    if (problem) conditions.push({ finding: failure('deliverable', subject, problem) })
    else if (hasCheck(deliverable)) conditions.push(await run(gate, delivery, deliverable, about))
    else conditions.push({ finding: { ...about, status: 'pass', detail: `${subject} exists.` } })
  }
  return conditions
}

function toolchainChecks({ contract, pins }: Gate): Check[] {
  const commands = contract.gates.toolchain === 'off' ? [] : pins.toolchain
  return withoutRepeats(
    commands.map((check) => ({ check })),
    contractChecks(contract),
  )
}

/** The checks that hold a Run up, and so need a judge and a census. */
export function pinnedChecks(gate: Gate): Check[] {
  const { contract } = gate
  return [
    ...contractChecks(contract),
    ...(contract.gates.toolchain === 'enforce' ? toolchainChecks(gate) : []),
  ]
}

/** The toolchain's build and tests, and the commands of finished tasks. They can only add conditions. */
export async function addedConditions(gate: Gate, delivery: Delivery, tasks: Task[]): Promise<Condition[]> {
  const { toolchain: toolchainMode, taskChecks: taskMode } = gate.contract.gates
  const toolchain = toolchainChecks(gate)
  const given = tasks.flatMap(({ id, verify }) => (verify && taskMode !== 'off' ? { id, check: verify } : []))
  const conditions: Condition[] = []
  for (const check of toolchain) {
    const subject = formatCommand(check.check)
    conditions.push(
      await run(gate, delivery, check, {
        stage: 'toolchain',
        subject,
        enforced: toolchainMode === 'enforce',
      }),
    )
  }
  for (const task of withoutRepeats(given, pinnedChecks(gate)))
    conditions.push(
      await run(gate, delivery, task, { stage: 'task', subject: task.id, enforced: taskMode === 'enforce' }),
    )
  return conditions
}
