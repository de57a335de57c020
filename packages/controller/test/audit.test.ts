import { hash } from 'node:crypto'
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { makeScratch, removeScratch } from '@longloop/fixtures'
import { GOLDEN_FOLDER, goldenStateOf } from '@longloop/fixtures/golden'
import { fold, metricsOf } from 'longloop/run'
import { readJournal, Store } from 'longloop/store'
import { afterAll, describe, expect, test } from 'vitest'
import { auditLedger } from '../src/audit/audit.ts'

const scratch = makeScratch()
afterAll(() => removeScratch(scratch))

const emptyHome = new Store(join(scratch, 'empty'))
const golden = (name) => join(GOLDEN_FOLDER, `${name}.jsonl`)
const textOf = (name) => readFileSync(golden(name), 'utf8')

function audit(text, store = emptyHome) {
  writeFileSync(join(scratch, 'ledger.jsonl'), text)
  return auditLedger(join(scratch, 'ledger.jsonl'), store)
}

/** A ledger with its last matching entry edited and the chain rebuilt, as anyone with the file could do. */
function forge(name, matches, edit) {
  const entries = readJournal(golden(name))
  edit(entries.findLast(({ event }) => matches(event)))
  let previous = ''
  const lines = entries.map((entry) => {
    const body = JSON.stringify({ ...entry, hash: undefined }).slice(0, -1)
    previous = hash('sha256', previous + body)
    return `${body},"hash":"${previous}"}\n`
  })
  return lines.join('')
}

const names = readdirSync(GOLDEN_FOLDER).flatMap((file) => /^(.*)\.jsonl$/.exec(file)?.[1] ?? [])

test.each(names)('the golden journal %s opens, and replays to the same decisions and state', (name) => {
  const { problems, replayed } = auditLedger(golden(name), emptyHome)
  expect(problems).toEqual([])
  expect(replayed.decisions).toBeGreaterThan(0)
  expect(goldenStateOf(replayed.run)).toMatchObject(
    JSON.parse(readFileSync(golden(name).slice(0, -1), 'utf8')),
  )
})

describe('an audit', () => {
  const done = 'v1-refused-then-done'
  const is = (type) => (event) => event.type === type

  test('passes a ledger that git gave CRLF line ends and an editor a BOM', () => {
    expect(audit(`\uFEFF${textOf(done).replaceAll('\n', '\r\n')}`).problems).toEqual([])
  })

  test.each([
    ['a missing line', () => textOf(done).split('\n').toSpliced(4, 1).join('\n'), 'line 5'],
    ['a cut end', () => textOf(done).slice(0, -9), 'cut short'],
    ['an empty file', () => '', 'does not begin'],
    [
      'an unknown event',
      () => forge(done, is('claimed'), ({ event }) => (event.type = 'blessed')),
      'malformed',
    ],
    [
      "a model's words passed off as fact",
      () => forge(done, is('claimed'), (entry) => (entry.by = 'longloop')),
      'cannot come from',
    ],
    [
      'a stop that the verdict does not support',
      () => forge(done, is('verified'), ({ event }) => (event.verdict.status = 'fail')),
      'the facts before it give',
    ],
    [
      'done with no passing verdict',
      () => forge('v1-stalled', is('moved'), ({ event }) => (event.to = 'done')),
      'without a passing verdict',
    ],
    [
      'an impossible change of state',
      () => forge(done, is('moved'), ({ event }) => (event.to = 'draft')),
      'cannot become draft',
    ],
  ])('finds %s', (_, ledger, problem) => {
    expect(audit(ledger()).problems.join('\n')).toContain(problem)
  })

  test('sees through a consistent forgery only where it has the journal', () => {
    const forged = forge(done, is('claimed'), ({ event }) => (event.summary = 'Also fixed the docs.'))
    const store = new Store(join(scratch, 'home'))
    const journal = store.journalPath(fold(readJournal(golden(done))))
    mkdirSync(dirname(journal), { recursive: true })
    writeFileSync(journal, textOf(done))

    expect(audit(forged).problems).toEqual([])
    expect(audit(forged, store).problems).toEqual([expect.stringContaining("departs from the Run's journal")])
    expect(audit(textOf(done), store)).toMatchObject({ problems: [], comparedWith: journal })
  })
})

test('metrics count what the recorded Runs did', () => {
  const journals = ['refused-then-done', 'stalled', 'killed-then-exhausted', 'accepted'].map((name) =>
    readJournal(golden(`v1-${name}`)),
  )
  const tokensOf = (entries) =>
    entries.reduce((sum, { event: { usage } }) => sum + (usage ? usage.input + usage.output : 0), 0)
  const [, stalled, exhausted] = journals

  expect(metricsOf(journals.map(fold))).toMatchObject({
    runs: 4,
    completion: { count: 2, of: 4 },
    rounds: { median: 2, max: 3 },
    stopReasons: { verified: 1, stalled: 1, 'round-limit': 1, accepted: 1 },
    refusedClaims: { count: 1, of: 3 },
    verificationCoverage: { count: 4, of: 5 },
    contractQuality: { count: 3, of: 4 },
    deadEnds: 1,
    unknownOutcomes: 1,
    interventions: 3,
    perSuccess: { tokens: Math.round(tokensOf(journals.flat()) / 2) },
    sinceProgress: { tokens: tokensOf([...stalled, ...exhausted]) },
  })
  expect(metricsOf([fold(stalled)])).toMatchObject({ firstWrongTurn: { median: 1 }, perSuccess: undefined })
})
