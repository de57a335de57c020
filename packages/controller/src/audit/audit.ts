import { existsSync, readFileSync } from 'node:fs'
import { isDeepStrictEqual } from 'node:util'
import { decide } from '@longloop/governors'
import { apply, fold, recordPath, type Run, TRANSITIONS } from 'longloop/run'
import { authorOf, type Decision, type Entry, keyOf, RunEvent, validate } from 'longloop/schema'
import { readJournal, type Store } from 'longloop/store'
import { failureOf, hasErrno, LongLoopError } from 'longloop/util'

export interface Audit {
  file: string
  /** Absent where the file could not be replayed to its end. */
  replayed?: { run: Run; entries: number; decisions: number; head: string }
  /** The other copy of the same Run that it was compared with. */
  comparedWith?: string
  problems: string[]
}

/** The wording of a decision may change between versions. What it decides may not. */
const substanceOf = (decision: Decision): unknown =>
  JSON.parse(JSON.stringify({ ...decision, why: undefined }))

function malformation({ seq, at, by, event }: Entry, line: number): string | undefined {
  const result = validate(RunEvent, event)
  if ('problems' in result)
    return result.problems.map(({ path, message }) => `${keyOf(['event', ...path])} ${message}`).join('; ')
  if (seq !== line) return `it is numbered ${seq}`
  if (typeof at !== 'number') return 'it has no time'
  return by === authorOf(event.type) ? undefined : `${event.type} cannot come from ${by}`
}

function misstep(run: Run, { event, at }: Entry): string | undefined {
  if (event.type === 'decided') {
    const [recorded, due] = [event.decision, decide(run, at)].map(substanceOf)
    if (!isDeepStrictEqual(recorded, due))
      return `it records the decision ${JSON.stringify(recorded)}, but the facts before it give ${JSON.stringify(due)}`
  }
  if (event.type !== 'moved') return undefined
  if (!TRANSITIONS[run.state].includes(event.to)) return `a ${run.state} Run cannot become ${event.to}`
  const proven = run.verdict.status === 'pass' && run.verdict.scope === 'full' && !run.verdictSuperseded
  return event.to === 'done' && !proven ? 'the Run becomes done without a passing verdict' : undefined
}

function replay(entries: Entry[]): Pick<Audit, 'replayed' | 'problems'> {
  const malformed = entries.flatMap((entry, index) => {
    const problem = malformation(entry, index + 1)
    return problem ? [`Entry ${index + 1} is malformed: ${problem}.`] : []
  })
  if (malformed.length > 0) return { problems: malformed }

  const run = fold(entries.slice(0, 1))
  const problems: string[] = []
  for (const entry of entries.slice(1)) {
    const problem = misstep(run, entry)
    if (problem) problems.push(`Entry ${entry.seq} does not follow: ${problem}.`)
    apply(run, entry)
  }
  const decisions = entries.filter(({ event }) => event.type === 'decided').length
  return { replayed: { run, entries: entries.length, decisions, head: entries.at(-1)?.hash ?? '' }, problems }
}

/** A ledger is a copy made at a stop, so it may end before its journal, but never differ from it. */
function compare(ledger: string, journal: string): string[] {
  const truth = readJournal(journal)
  const copy = readJournal(ledger)
  const differing = copy.findIndex(({ hash }, index) => hash !== truth[index]?.hash)
  return differing < 0 ? [] : [`${ledger} departs from the Run's journal at entry ${differing + 1}.`]
}

function examine(file: string, against: (run: Run) => [ledger: string, journal: string]): Audit {
  try {
    const audit: Audit = { file, ...replay(readJournal(file)) }
    if (!audit.replayed) return audit
    if (!readFileSync(file, 'utf8').trimEnd().endsWith(`${audit.replayed.head}"}`))
      audit.problems.push(`What follows entry ${audit.replayed.entries} is cut short, or is not an entry.`)
    const copies = against(audit.replayed.run)
    if (!copies.every((path) => existsSync(path))) return audit
    const comparedWith = copies.find((path) => path !== file)
    return { ...audit, comparedWith, problems: [...audit.problems, ...compare(...copies)] }
  } catch (error) {
    if (hasErrno(error, 'ENOENT', 'EISDIR', 'EACCES'))
      throw new LongLoopError('bad-input', `Cannot read ${file}: ${failureOf(error).message}`)
    if (failureOf(error).code !== 'damaged') throw error
    return { file, problems: [failureOf(error).message] }
  }
}

/** Checks any ledger, and compares it with its Run's journal where this DSH home has that. */
export const auditLedger = (file: string, store: Store) =>
  examine(file, (run) => [file, store.journalPath(run)])

/** Checks a journal, and the workspace's copy of it where there is one. */
export const auditJournal = (file: string) => examine(file, (run) => [recordPath(run, 'ledger.jsonl'), file])
