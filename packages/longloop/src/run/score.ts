import type { Verdict } from '../schema/index.ts'
import { plural } from '../util/text.ts'
import { passingCriteria } from './queries.ts'

/** "1 of 2 criteria and 9 of 10 tests pass" */
export function formatScore(verdict: Verdict): string {
  const { total, passed } = verdict.tests
  const tests = total > 0 ? ` and ${passed} of ${plural(total, 'test')}` : ''
  return `${passingCriteria(verdict)} of ${plural(verdict.criteria.length, 'criterion', 'criteria')}${tests} pass`
}

/** What keeps a verdict from passing, a line each. */
export const objectionsOf = ({ criteria, findings }: Verdict): string[] => [
  ...findings.filter(({ status, enforced }) => enforced && status !== 'pass').map(({ detail }) => detail),
  ...criteria.filter(({ status }) => status !== 'pass').map(({ id, detail }) => `${id}: ${detail}`),
]
