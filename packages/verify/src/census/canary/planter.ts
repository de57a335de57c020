import type { Census, Test } from '../census.ts'

/**
 * Gives a test file's new text. `like` is one of its tests, or its error if it did not load: then only its imports
 * of test libraries are kept, so that the canaries can be rehearsed before the code that it needs is written.
 * `mark` returns the word that must be in the name of one method's canary.
 */
export type Planter = (
  file: { source: string; like: Test; census: Census },
  mark: (method: string) => string,
) => string

/** A map in which each row's space-separated names share its value. */
export const table = (rows: Record<string, string>) =>
  new Map(
    Object.entries(rows).flatMap(([names, value]) => names.split(' ').map((name) => [name, value] as const)),
  )
