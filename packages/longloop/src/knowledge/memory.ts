import { clip, oneLine } from '../util/index.ts'
import { splitFrontMatter } from './front-matter.ts'
import { Shelf } from './shelf.ts'

function firstLine(text: string): string {
  const line = /\S.*/.exec(splitFrontMatter(text).body)?.[0] ?? ''
  return clip(oneLine(line.replace(/^#+\s/, '')), 160)
}

/** Notes that outlast a Run. */
export const memory = new Shelf({
  folder: '.longloop/memory',
  suffix: '.md',
  validName: /^[^\p{Cc}\s./\\:*?"<>|][^\p{Cc}/\\:*?"<>|]{0,79}$/u,
  nameRule: 'use up to 80 characters, with no dot or space first and none of / \\ : * ? " < > |',
  summarize: firstLine,
})
