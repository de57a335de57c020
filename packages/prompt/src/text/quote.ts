/** At least `fewest` backticks, and more than any run of them in `text`. */
export const ticksAround = (text: string, fewest: number) =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((count, run) => Math.max(count, run.length + 1), fewest))

/** Sets text off as data, byte for byte, behind a fence longer than any inside it. */
export function quote(text: string): string {
  const fence = ticksAround(text, 3)
  return `${fence}\n${text}\n${fence}`
}
