const FRONT_MATTER = /^---([ \t]*)\n(.*?)(?<=\n)---([ \t]*)(?:\n|$)/s

/** The YAML between the opening `---` lines, if any, and the rest. `isPadded`: blanks follow one of those lines. */
export function splitFrontMatter(text: string): { yaml?: string; isPadded: boolean; body: string } {
  const [whole = '', afterOpening, yaml, afterClosing] = FRONT_MATTER.exec(text) ?? []
  return { yaml, isPadded: Boolean(afterOpening || afterClosing), body: text.slice(whole.length) }
}
