const isLowSurrogate = (text: string, index: number) => (text.charCodeAt(index) & 0xfc00) === 0xdc00

/** The start of `text`, at most `max` UTF-16 units long and never cut inside a character. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text
  const end = max - 1
  return `${text.slice(0, isLowSurrogate(text, end) ? end - 1 : end)}…`
}

/** Like `clip`, but keeps the end. */
export function clipStart(text: string, max: number): string {
  if (text.length <= max) return text
  const start = text.length - max + 1
  return `…${text.slice(isLowSurrogate(text, start) ? start + 1 : start)}`
}

export const oneLine = (text: string) => text.replace(/\s+/g, ' ').trim()

export const plural = (count: number, noun: string, many = `${noun}s`) =>
  `${count} ${count === 1 ? noun : many}`

/** "a, b, c and 4 more": a list that stays short however long `items` is. */
export function listOf(items: readonly string[], max = 5, total = items.length): string {
  const shown = items.slice(0, max)
  return shown.join(', ') + (total > shown.length ? ` and ${total - shown.length} more` : '')
}

export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)}ms`
  const seconds = Math.round(ms / 1000)
  const parts = { h: Math.floor(seconds / 3600), m: Math.floor(seconds / 60) % 60, s: seconds % 60 }
  return Object.entries(parts)
    .filter(([, amount]) => amount > 0)
    .slice(0, 2)
    .map(([unit, amount]) => `${amount}${unit}`)
    .join(' ')
}

export function formatCount(count: number): string {
  if (count < 10_000) return String(count)
  const [size, unit] = count < 999_950 ? [1e3, 'k'] : [1e6, 'M']
  return `${Number((count / size).toFixed(1))}${unit}`
}

/** Text without its case, numbers and punctuation, to tell a repeat from something new. */
export const gistOf = (text: string) => oneLine(text.toLowerCase().replace(/\P{L}+/gu, ' '))

/** A cautious estimate: four ASCII characters to a token, and any other character a token of its own. */
export function estimateTokens(text: string): number {
  const wide = text.replace(/[\t-~]+/g, '').length
  return Math.ceil((text.length - wide) / 4) + wide
}
