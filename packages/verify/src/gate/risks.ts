import type { Change } from 'longloop'
import type { CriterionResult, Isolation } from 'longloop/schema'
import { listOf, plural } from 'longloop/util'
import { nameOf, type Test } from '../census/index.ts'
import { describeEdits } from '../judge/diff.ts'
import type { JudgeEdit } from '../judge/edits.ts'
import { isInstalled } from '../judge/installed.ts'
import type { Dependencies } from '../tree/index.ts'
import { selfWrittenIn } from './counts.ts'
import type { Outcome } from './judge-check.ts'

const DEPENDENCY_FILE =
  /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|(yarn|bun|Cargo|uv|poetry)\.lock|requirements[^/]*\.txt|pyproject\.toml|go\.(mod|sum)|Cargo\.toml|pom\.xml)$/

interface Facts {
  results: CriterionResult[]
  outcomes: Outcome[]
  edits: JudgeEdit[]
  changes: Change[]
  /** Changes among installed and ignored files. */
  untracked: Change[]
  dependencies: Dependencies
  vanished: string[]
  withoutCanary: string[]
  todos: number
  isolation: Isolation
}

/** What should temper trust in a pass, a sentence each. */
export function risksOf(facts: Facts): string[] {
  const { results, outcomes, edits, changes, untracked, todos } = facts
  const about = (lead: string, items: string[]) =>
    items.length === 0 ? [] : `${lead}: ${listOf([...new Set(items)])}.`
  const criteria = (pick: (result: CriterionResult) => boolean) => results.filter(pick).map(({ id }) => id)
  const tests = (pick: (outcome: Outcome) => Test[]) =>
    outcomes.flatMap((outcome) => (outcome.check.hidden ? [] : pick(outcome).map(nameOf)))
  const { installed = [], ignored = [] } = Object.groupBy(
    untracked.map(({ path }) => path),
    (path) => (isInstalled(path, facts.dependencies) ? 'installed' : 'ignored'),
  )
  return [
    edits.length === 0 ? [] : `The worker touched the judge: ${describeEdits(edits)}.`,
    about('Self-written tests', selfWrittenIn(outcomes).map(nameOf)),
    about(
      'Self-written tests that were skipped',
      selfWrittenIn(outcomes)
        .filter(({ skipped }) => skipped > 0)
        .map(nameOf),
    ),
    about('Self-written tests that passed and are gone', facts.vanished),
    about(
      'Thawed tests that are gone',
      tests(({ comparison }) => comparison.thawed),
    ),
    about(
      'Excused tests that do not pass',
      tests(({ comparison }) => comparison.excused),
    ),
    about(
      'Tests that failed, but flake on the starting tree too',
      tests(({ comparison }) => comparison.flaky),
    ),
    about(
      'Manifests or lock files changed',
      changes.map(({ path }) => path).filter((path) => DEPENDENCY_FILE.test(path)),
    ),
    about('Files that git ignores, and checks can see, changed', ignored),
    installed.length === 0 ? [] : `${plural(installed.length, 'installed file')} changed since the start.`,
    about(
      'Judged by a model',
      criteria(({ basis }) => basis === 'model'),
    ),
    about(
      'Accepted by a person, unchecked',
      criteria(({ basis }) => basis === 'person'),
    ),
    about(
      'Decided by nothing',
      criteria(({ basis }) => basis === 'none'),
    ),
    about(
      'Resting on an exit code alone',
      criteria(({ basis, status }) => basis === 'exit-code' && status === 'pass'),
    ),
    about('Passed with no canary', facts.withoutCanary),
    todos === 0 ? [] : `The worker added ${plural(todos, 'TODO comment')}.`,
    facts.isolation.gaps,
  ].flat()
}
