import { appendFileSync } from 'node:fs'
import { makeScratch, removeScratch } from '@longloop/fixtures'
import { sampleCreation } from '@longloop/fixtures/sample-run'
import { Store } from 'longloop/store'
import { Journal } from 'longloop/store/writer'
import { expect, onTestFinished, test } from 'vitest'
import { parseLine } from '../src/grammar/index.ts'
import { execute } from '../src/index.ts'

test.each(['list', 'metrics'])('/run %s names a Run whose journal is damaged', async (line) => {
  const runs = new Store(makeScratch())
  onTestFinished(() => removeScratch(runs.home))
  const [sound, damaged] = ['R-sound', 'R-damaged'].map((id) => Journal.create(runs, sampleCreation({ id })))
  sound.close()
  damaged.close()
  appendFileSync(damaged.path, 'not an entry\n')

  const { text, json } = await execute(parseLine(line), { runs, caller: sound.run, surface: 'session' })
  expect(text).toContain('R-damaged is left out')
  expect(json.leftOut).toEqual(['R-damaged'])
})
