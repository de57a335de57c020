import { z } from 'zod'
import { Count, Digest } from './scalars.ts'

export const Status = z.enum(['pass', 'fail', 'unknown'])
export type Status = z.infer<typeof Status>

const TestCounts = z.object({
  total: Count,
  passed: Count,
  failed: Count,
  skipped: Count,
  /** The first few tests that keep the check from passing. Empty for a hidden check. */
  failing: z.array(z.string()),
})
export type TestCounts = z.infer<typeof TestCounts>

export const CriterionResult = z.object({
  id: z.string(),
  status: Status,
  /** One or two sentences, safe to show the model. */
  detail: z.string(),
  /** What the status rests on; `none` when nothing decided it. */
  basis: z.enum(['census', 'exit-code', 'model', 'person', 'none']),
  /** The check could not start. */
  unrunnable: z.boolean().optional(),
  tests: TestCounts.optional(),
  /** The end of each stream, with secrets masked. Absent for a hidden check. */
  output: z.object({ stdout: z.string(), stderr: z.string() }).optional(),
  durationMs: z.number().optional(),
})
export type CriterionResult = z.infer<typeof CriterionResult>

/** A condition of the gate other than a criterion. */
export const Finding = z.object({
  stage: z.enum([
    'frozen',
    'stubs',
    'judge',
    'toolchain',
    'task',
    'canary',
    'deliverable',
    'evaluator',
    'gap',
  ]),
  /** The path, command or task that it is about. Stable from one verdict to the next. */
  subject: z.string(),
  status: Status,
  /** False under `observe`: shown, but it holds nothing up. */
  enforced: z.boolean(),
  detail: z.string(),
})
export type Finding = z.infer<typeof Finding>

export const Isolation = z.object({
  kind: z.enum(['bubblewrap', 'portable']),
  /** What this room cannot enforce here, a sentence each. */
  gaps: z.array(z.string()),
})
export type Isolation = z.infer<typeof Isolation>

export const Verdict = z.object({
  tree: Digest,
  /** `pass` only when every stage that the contract asks for ran and held. */
  status: Status,
  /** `partial` ran only some criteria; `checks` left out an evaluator that the contract asks for. */
  scope: z.enum(['full', 'checks', 'partial']),
  criteria: z.array(CriterionResult),
  findings: z.array(Finding),
  /** Present when everything else holds, and the verdict would pass if a person accepted exactly this. */
  review: z
    .object({
      criteria: z.array(z.string()),
      judge: z.object({ summary: z.string(), diff: z.string() }).optional(),
    })
    .optional(),
  /** Over all checks, each test once. `firstPassed` had passed in no earlier verdict of the Run. */
  tests: z.object({ total: Count, passed: Count, firstPassed: Count }),
  isolation: Isolation,
  /** Facts that should temper trust in a pass, a sentence each. */
  risks: z.array(z.string()),
  /** The gate's own stored record, which it reads back when given this verdict as the previous one. */
  memo: Digest.optional(),
})
export type Verdict = z.infer<typeof Verdict>

export const Preflight = z.object({
  /** The gate on the starting tree. */
  verdict: Verdict,
  /** The gate's stored record of the start: the pinned judge, the census, the canary's rehearsal. */
  pins: Digest,
  /** How many files decide the checks, and the first few of them. */
  judge: z.object({ files: Count, paths: z.array(z.string()) }),
  /** Tests that a person may excuse, under the names that `excuse` takes. */
  failing: z.array(z.object({ test: z.string(), flaky: z.boolean() })),
  /** The checks are quick enough to run after every round. */
  quick: z.boolean(),
  /** Any of these makes the Run a draft first. */
  warnings: z.array(z.string()),
  notes: z.array(z.string()),
})
export type Preflight = z.infer<typeof Preflight>
