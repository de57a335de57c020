import { ticksAround } from '@longloop/prompt/text/quote'
import { oneLine } from 'longloop/util'

/** Whatever could open emphasis, code, a tag, a link or an entity. Other punctuation is left, for those who read it raw. */
const INLINE_MARKUP =
  /[*`~]|\\(?=[!-/:-@[-`{-~])|(?<![\p{L}\d])_|_(?![\p{L}\d])|<(?=[a-z/!?])|(?<=\])[(:]|&(?=#?\w+;)/giu
const BLOCK_MARKUP = /^[#>+-]|(?<=^\d+)[.)](?= |$)/

/** Anyone's text as one line of Markdown that reads as it was written. */
export const plain = (text: string) =>
  oneLine(text).replace(INLINE_MARKUP, '\\$&').replace(BLOCK_MARKUP, '\\$&')

/** A path or command, which can be copied from the page and from the file alike. */
export function code(text: string): string {
  const line = oneLine(text)
  const ticks = ticksAround(line, 1)
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``
}

export const section = (title: string, lines: string[]) =>
  lines.length > 0 ? [`## ${title}`, '', ...lines, ''] : []

export const items = (texts: string[]) => texts.map((text) => `- ${plain(text)}`)
