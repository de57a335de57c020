import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { makeScratch, removeScratch } from '@longloop/fixtures'
import { sampleCreation } from '@longloop/fixtures/sample-run'
import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { readJournal, Store } from '../src/store/index.ts'
import { Journal } from '../src/store/writer.ts'

function setUp() {
  const store = new Store(makeScratch())
  onTestFinished(() => removeScratch(store.home))
  const journal = Journal.create(store, sampleCreation())
  const firstLine = readFileSync(journal.path).length
  for (let n = 0; n < 5; n++) journal.append({ type: 'noticed', text: `${n}\u2028回归😀` })
  journal.close()
  return { store, run: journal.run, path: journal.path, bytes: readFileSync(journal.path), firstLine }
}

test('a reader that looks at any moments of the writing ends with the same Run', async () => {
  const { store, run, path, bytes } = setUp()
  await fc.assert(
    fc.property(fc.array(fc.nat(bytes.length), { maxLength: 6 }), (sizes) => {
      const reader = new Store(store.home)
      const lineEnds = sizes.map((size) => bytes.indexOf('\n', size)).filter((size, n) => size > 0 && n % 2)
      for (const size of [...sizes, ...lineEnds].sort((a, b) => a - b)) {
        writeFileSync(path, bytes.subarray(0, size))
        reader.find(run.workspace, run.id)
      }
      writeFileSync(path, bytes)
      expect(reader.find(run.workspace, run.id)).toEqual(run)
    }),
    { seed: 29, numRuns: 150 },
  )
})

test('a writer that finds any tail refuses and changes nothing, or keeps every byte and goes on', async () => {
  const { store, run, path, bytes, firstLine } = setUp()
  const folder = store.runFolder(run)
  const setAside = () =>
    readdirSync(folder).flatMap((name) => (name.includes('.after-') ? join(folder, name) : []))
  const junk = fc.array(fc.constantFrom(0, 0x0a, 0x0d, 0x20, 0x7b, 0x7d, 0xff), { maxLength: 4 })
  await fc.assert(
    fc.property(fc.integer({ min: firstLine, max: bytes.length }), junk, (size, tail) => {
      const found = Buffer.concat([bytes.subarray(0, size), Buffer.from(tail)])
      for (const file of setAside()) rmSync(file)
      writeFileSync(path, found)
      let refusal
      try {
        const journal = Journal.open(store, run)
        journal.append({ type: 'noticed', text: 'Later' })
        journal.close()
      } catch (error) {
        refusal = error.code
      }
      const now = readFileSync(path)
      const aside = Buffer.concat(setAside().map((file) => readFileSync(file)))
      const stayed = now.subarray(0, found.length - aside.length)
      expect(Buffer.concat([stayed, aside])).toEqual(found)
      expect(refusal ?? readJournal(path).at(-1).event.text).toBe(now.equals(found) ? 'damaged' : 'Later')
    }),
    { seed: 31, numRuns: 150 },
  )
})
