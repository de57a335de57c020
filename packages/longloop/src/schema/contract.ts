import { z } from 'zod'
import { LIMITS } from '../util/limits.ts'
import { amount, Count, Duration, Text } from './scalars.ts'

/** A shell line, or an argv list that runs without a shell. */
export const Command = z.union(
  [Text, z.tuple([Text], z.string())],
  'must be a command, or a list of its words',
)
export type Command = z.infer<typeof Command>

const ProjectPath = Text.refine(
  (path) => !/^([/\\]|[a-z]:[/\\])|(^|[/\\])\.\.([/\\]|$)|\0/i.test(path),
  'must be a path inside the workspace',
)

const Pattern = z.string().refine((source) => {
  try {
    return Boolean(new RegExp(source))
  } catch {
    return false
  }
}, 'must be a valid regular expression')

export const Mode = z.enum(['inline', 'fresh', 'hybrid'])
export type Mode = z.infer<typeof Mode>
export const Assurance = z.enum(['self', 'executable', 'independent'])
const Enforcement = z.enum(['enforce', 'observe', 'off'])
const OnExhaust = z.enum(['hard', 'handoff'])

const Expectation = z.strictObject({
  exit: z.int().min(0).max(255).default(0).describe('The exit code that passes.'),
  stdout: Pattern.optional().describe('A regular expression that the output must match.'),
  file: ProjectPath.optional().describe('A file that must exist after the check.'),
})

export const criterionFields = {
  statement: Text.describe('What must be true.'),
  check: Command.optional().describe(
    'The command that shows it. Without one, the evaluator or a person decides.',
  ),
  expect: Expectation.optional(),
  timeout: Duration.optional().describe('Scaled from preflight by default.'),
  report: ProjectPath.optional().describe('A JUnit or TAP file that the check writes.'),
  hidden: z
    .record(ProjectPath, Text)
    .optional()
    .describe('Maps a path in the project to files that are put there only while verifying.'),
  weight: z.enum(['required', 'nice-to-have']).default('required'),
}

export const CriterionRequest = z.strictObject(criterionFields).superRefine((criterion, context) => {
  for (const key of ['expect', 'timeout', 'report', 'hidden'] as const) {
    if (criterion[key] !== undefined && criterion.check === undefined)
      context.addIssue({ code: 'custom', path: [key], message: 'needs a check' })
  }
})
export type CriterionRequest = z.infer<typeof CriterionRequest>

const Deliverable = z
  .strictObject({
    path: ProjectPath.optional(),
    glob: ProjectPath.optional(),
    tracked: z.boolean().default(false).describe('It must be tracked in git.'),
    check: Command.optional(),
  })
  .refine(({ path, glob }) => (path === undefined) !== (glob === undefined), 'needs either path or glob')
export type Deliverable = z.infer<typeof Deliverable>

const limit = z.number().positive('must be more than 0')
const wholeLimit = limit.int('must be a whole number')

export const BudgetRequest = z.strictObject({
  rounds: amount(wholeLimit.max(LIMITS.rounds, `must be at most ${LIMITS.rounds}`)).optional(),
  time: Duration.optional(),
  tokens: amount(wholeLimit).optional().describe('Uncached input plus output.'),
  toolCalls: amount(wholeLimit).optional(),
  subagents: amount(wholeLimit).optional(),
  cost: amount(limit).optional().describe('In the currency of the configured prices.'),
  onExhaust: OnExhaust.optional().describe('handoff allows one more round to tidy up.'),
})
export type BudgetRequest = z.infer<typeof BudgetRequest>
export type BudgetInput = z.input<typeof BudgetRequest>

const list = <Item extends z.ZodType>(item: Item, description: string) =>
  z.array(item).default([]).describe(description)

const terms = {
  objective: Text.describe('What the Run is for.'),
  deliverable: Text.optional().describe('What it hands over, in words.'),
  deliverables: list(Deliverable, 'Files that must exist.'),
  freeze: list(ProjectPath, 'Paths that may not change at all.'),
  thaw: list(ProjectPath, 'Tests that this Run is meant to change.'),
  excuse: list(Text, "Tests that already fail or flake, and are not this Run's job."),
  expose: list(ProjectPath, 'Paths taken out of quarantine, read-only.'),
  env: list(
    z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable'),
    'Secrets passed to checks.',
  ),
  network: z.boolean().default(false).describe('Whether checks may use the network.'),
  constraints: list(Text, 'What the work must respect.'),
  nonGoals: list(Text, 'What is out of scope.'),
}

const review = Count.max(10).describe('Gap-audit passes after the gate first goes green.')
const Gates = z.strictObject({ stubs: Enforcement, toolchain: Enforcement, taskChecks: Enforcement })

/** A contract as it is given: in a file, as flags, in the console's form or by the model. */
export const ContractRequest = z.strictObject({
  $schema: z.string().optional(),
  ...terms,
  acceptance: z
    .array(CriterionRequest)
    .max(LIMITS.criteria, `must hold at most ${LIMITS.criteria} criteria`)
    .default([])
    .describe('The criteria. Proposed from the toolchain when empty.'),
  budget: BudgetRequest.optional(),
  mode: Mode.optional(),
  assurance: Assurance.optional(),
  gates: Gates.partial().optional(),
  review: review.optional(),
})
export type ContractRequest = z.infer<typeof ContractRequest>
export type ContractInput = z.input<typeof ContractRequest>

export const Criterion = z.object({
  ...criterionFields,
  id: z.string(),
  timeout: z.number().optional(),
  /** `toolchain` and `objective` mark criteria that preflight added. */
  origin: z.enum(['given', 'toolchain', 'objective']),
})
export type Criterion = z.infer<typeof Criterion>

export const Budget = z.object({
  rounds: z.number(),
  time: z.number(),
  tokens: z.number(),
  toolCalls: z.number(),
  subagents: z.number(),
  cost: z.number().optional(),
  onExhaust: OnExhaust,
})
export type Budget = z.infer<typeof Budget>
export type Dimension = Exclude<keyof Budget, 'onExhaust'>

/** The contract that a Run is held to: every default filled in, durations in milliseconds. */
export const Contract = z.object({
  ...terms,
  acceptance: z.array(Criterion),
  budget: Budget,
  mode: Mode,
  assurance: Assurance,
  gates: Gates,
  review,
})
export type Contract = z.infer<typeof Contract>

export const Amendment = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('change'), id: Text, criterion: CriterionRequest }),
  z.strictObject({ kind: z.literal('withdraw'), id: Text }),
  z.strictObject({ kind: z.enum(['freeze', 'thaw']), path: ProjectPath }),
  z.strictObject({ kind: z.literal('excuse'), test: Text }),
  z.strictObject({ kind: z.literal('budget'), budget: BudgetRequest }),
  z.strictObject({ kind: z.literal('accept'), id: Text }),
  z.strictObject({ kind: z.literal('accept-judge') }),
])
export type Amendment = z.infer<typeof Amendment>
export type AmendmentInput = z.input<typeof Amendment>
