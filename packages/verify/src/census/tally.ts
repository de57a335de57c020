import { isAbsolute, relative, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { clip } from 'longloop/util'
import { type Census, keyOf, type Outcome, type RunnerName, type Test } from './census.ts'
import type { CensusRoom } from './room.ts'

/** One result as a runner gives it. An `error` has no name: it belongs to a file or a suite. */
export interface Result {
  file: string
  suite: string[]
  name: string
  outcome: Outcome | 'error'
  /** The file whose code skipped it. */
  by?: string
  definedIn?: string
}

const MAX_NAME = 2000
const NOT_SOURCE = /(^|[/._-])((conf)?test(s|ing)?|specs?)[/._-]|^\.\.\/|-packages\//i

/** Gathers results into a census, taking out whatever belongs to one room: its paths and its secrets. */
export class Tally {
  readonly #room: CensusRoom
  readonly #runners = new Set<RunnerName>()
  readonly #tests = new Map<string, Test>()
  readonly #gaps = new Set<string>()

  constructor(room: CensusRoom) {
    this.#room = room
  }

  ran(runner: RunnerName): void {
    this.#runners.add(runner)
  }

  gap(why: string): void {
    this.#gaps.add(this.#text(why))
  }

  add({ outcome, by, definedIn, ...result }: Result): void {
    const identity = {
      file: this.#path(result.file),
      suite: result.suite.map((part) => this.#text(part)),
      name: outcome === 'error' ? '' : this.#text(result.name) || '(unnamed)',
    }
    const key = keyOf(identity)
    const test: Test = this.#tests.get(key) ?? { ...identity, passed: 0, failed: 0, skipped: 0 }
    this.#tests.set(key, test)
    test[outcome === 'error' ? 'failed' : outcome] += 1
    if (outcome === 'error') test.error = true
    if (definedIn) test.definedIn = this.#path(definedIn)
    if (by && !NOT_SOURCE.test(this.#path(by))) test.skippedBy = this.#path(by)
  }

  census(): Census {
    return {
      runners: [...this.#runners].sort(),
      tests: [...this.#tests].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, test]) => test),
      gaps: [...this.#gaps].sort(),
    }
  }

  #path(file: string): string {
    const path = file.startsWith('file:///') ? fileURLToPath(file) : file
    return this.#text((isAbsolute(path) ? relative(this.#room.cwd, path) || '.' : path).replaceAll(sep, '/'))
  }

  #text(text: string): string {
    const { cwd, scratch } = this.#room
    const portable = text
      .replaceAll(cwd + sep, '')
      .replaceAll(cwd, '.')
      .replaceAll(scratch, '<scratch>')
    return clip(this.#room.mask(portable), MAX_NAME)
  }
}
