import type { Census, Test } from '../census.ts'

/** Gives a test file's new text. `mark` returns the word that must be in the name of one method's canary. */
export type Planter = (
  file: { source: string; like: Test; census: Census },
  mark: (method: string) => string,
) => string

/** A map in which each row's space-separated names share its value. */
export const table = (rows: Record<string, string>) =>
  new Map(
    Object.entries(rows).flatMap(([names, value]) => names.split(' ').map((name) => [name, value] as const)),
  )
