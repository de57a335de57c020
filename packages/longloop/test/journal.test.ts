import { spawn } from 'node:child_process'
import { once } from 'node:events'
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { sampleCreation } from '@longloop/fixtures/sample-run'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test } from 'vitest'
import { canonical, readJournal, Store } from '../src/store/index.ts'
import { assertVacant, Journal, occupy } from '../src/store/writer.ts'
import { LongLoopError } from '../src/util/index.ts'

const NOTE = 'one\u2028two 回归😀'

function setUp() {
  const root = canonical(mkdtempSync(join(tmpdir(), 'journal-')))
  onTestFinished(() => rmSync(root, { recursive: true }))
  const key = { workspace: join(root, 'project'), id: 'R-first' }
  mkdirSync(key.workspace)
  const store = new Store(join(root, 'home'))
  const journal = occupy(store, key, () => Journal.create(store, sampleCreation(key)))
  onTestFinished(() => journal.close())
  journal.append({ type: 'moved', to: 'armed' })
  journal.append({ type: 'noted', note: { kind: 'decision', text: NOTE } })
  journal.append({ type: 'round-admitted', round: 1 })
  return {
    root,
    key,
    store,
    journal,
    path: journal.path,
    reread: () => new Store(store.home).find(key.workspace),
  }
}

describe('a journal', () => {
  test('folds to the same Run for its writer and for a reader, whatever the text', () => {
    const { journal, reread } = setUp()
    expect(reread()).toEqual(journal.run)
    expect(reread().notes[0].text).toBe(NOTE)
  })

  test('has one writer', () => {
    const { store, key } = setUp()
    expect(Journal.open(store, key)).toBeUndefined()
  })

  test('refuses a move that the table of states does not allow', () => {
    const { journal } = setUp()
    journal.append({ type: 'moved', to: 'aborted', reason: 'user' })
    expect(() => journal.append({ type: 'moved', to: 'armed' })).toThrow('aborted, so it cannot become armed')
  })

  test.each([
    ['cut short', '{"seq":5,"at":1,"by":"longl'],
    ['padded with NULs', '\0'.repeat(300)],
    ['half written and half NULs', `{"seq":5${'\0'.repeat(30)}\n`],
  ])('recovers from a last line %s, and keeps those bytes', (_, tail) => {
    const { journal, store, key, path, reread } = setUp()
    journal.close()
    appendFileSync(path, tail)
    expect(reread().seq).toBe(4)

    Journal.open(store, key).close()
    expect(reread().moments.at(-1).text).toContain('torn last line')
    expect(readFileSync(`${path}.after-4`, 'utf8')).toBe(tail)
  })

  test('keeps a whole last entry that only lacks its newline', () => {
    const { journal, store, key, path, reread } = setUp()
    journal.close()
    writeFileSync(path, readFileSync(path, 'utf8').trimEnd())
    Journal.open(store, key).close()
    expect(reread().rounds).toMatchObject([{ outcome: 'unknown' }])
  })

  test.each([
    ['a middle line is edited', 3, (text) => text.replace('回归', 'edit')],
    ['the last line is edited', 4, (text) => text.replace('"round":1', '"round":2')],
    ['a line is removed', 2, (text) => text.split('\n').toSpliced(1, 1).join('\n')],
  ])('is refused with the line number, and left alone, when %s', (_, line, damage) => {
    const { journal, store, key, path, reread } = setUp()
    journal.close()
    const damaged = damage(readFileSync(path, 'utf8'))
    writeFileSync(path, damaged)
    expect(reread).toThrow(`damaged at line ${line}`)
    expect(() => Journal.open(store, key)).toThrow(`damaged at line ${line}`)
    expect(readFileSync(path, 'utf8')).toBe(damaged)
  })

  test('reads the same from a copy with CRLF and a BOM', () => {
    const { path, root } = setUp()
    const copy = join(root, 'ledger.jsonl')
    writeFileSync(copy, `\uFEFF${readFileSync(path, 'utf8').replaceAll('\n', '\r\n')}`)
    expect(readJournal(copy)).toEqual(readJournal(path))
  })

  test('sets aside what something else appends while it is open', () => {
    const { journal, path, reread } = setUp()
    appendFileSync(path, '{"event":{"type":"moved","to":"done"}}\n')
    journal.append({ type: 'tick' })
    expect(reread().state).toBe('armed')
    expect(readdirSync(dirname(path))).toContain('journal.jsonl.after-4')
  })

  test('under any corruption gives a true prefix or a clear refusal', async () => {
    const { path, root } = setUp()
    const bytes = readFileSync(path)
    const entries = readJournal(path)
    const copy = join(root, 'fuzzed.jsonl')
    const edit = fc.tuple(fc.nat(bytes.length), fc.nat(400), fc.uint8Array({ maxLength: 8 }))
    await fc.assert(
      fc.property(edit, ([at, dropped, inserted]) => {
        writeFileSync(copy, Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + dropped)]))
        let read = []
        let refusal = new LongLoopError('damaged', 'line 0')
        try {
          read = readJournal(copy)
        } catch (error) {
          refusal = error
        }
        expect(refusal).toMatchObject({ code: 'damaged', message: expect.stringMatching(/line \d/) })
        expect(read).toEqual(entries.slice(0, read.length))
      }),
      { seed: 17, numRuns: 1000 },
    )
  })
})

describe('the store', () => {
  test("shows a killed driver's Run as suspended at once, without writing", async () => {
    const { journal, store, key, path } = setUp()
    journal.close()
    const source = `
      const { Store } = await import(${JSON.stringify(import.meta.resolve('../src/store/index.ts'))})
      const { Journal } = await import(${JSON.stringify(import.meta.resolve('../src/store/writer.ts'))})
      globalThis.journal = Journal.open(new Store(process.argv[1]), JSON.parse(process.argv[2]))
      journal.append({ type: 'moved', to: 'armed' })
      console.log('driving')
      process.stdin.resume()`
    const driver = spawn(process.execPath, [
      '--input-type=module',
      '-e',
      source,
      store.home,
      JSON.stringify(key),
    ])
    await once(driver.stdout, 'data')
    expect(store.find(key.workspace).state).toBe('armed')

    driver.kill('SIGKILL')
    await once(driver, 'exit')
    const before = readFileSync(path)
    expect(store.find(key.workspace)).toMatchObject({ state: 'suspended', reason: 'interrupted' })
    expect(readFileSync(path)).toEqual(before)
  })

  test('charges no time for the outage before a suspension', () => {
    const { journal } = setUp()
    const start = journal.run.updatedAt
    journal.append({ type: 'moved', to: 'running' }, start)
    journal.append({ type: 'tick' }, start + 500)
    journal.append({ type: 'round-ended', outcome: 'unknown' }, start + 9e6)
    journal.append({ type: 'moved', to: 'suspended', reason: 'interrupted' }, start + 9e6)
    expect(journal.run.spent.time).toBe(500)
  })

  test('allows one live Run in a folder, its parents and its subfolders', () => {
    const { store, key, root, journal } = setUp()
    for (const workspace of [key.workspace, root, join(key.workspace, 'sub')])
      expect(() => assertVacant(store, workspace)).toThrow('R-first is armed')
    assertVacant(store, `${key.workspace}-sibling`)
    journal.append({ type: 'moved', to: 'blocked', reason: 'stalled' })
    assertVacant(store, key.workspace)
  })

  test('replaces a draft with the next start, and keeps stopped Runs', () => {
    const { store, key, journal } = setUp()
    journal.append({ type: 'moved', to: 'aborted', reason: 'user' })
    for (const id of ['R-draft', 'R-next'])
      occupy(store, { ...key, id }, () => Journal.create(store, sampleCreation({ ...key, id })).close())
    expect(store.ids(key.workspace).sort()).toEqual(['R-first', 'R-next'])
  })
})
