const FRONT_MATTER = /^---\n(.*?)\n---(?:\n|$)/s

/** The YAML between the opening `---` lines, if any, and the rest. */
export function splitFrontMatter(text: string): { yaml?: string; body: string } {
  const match = FRONT_MATTER.exec(text)
  return { yaml: match?.[1], body: text.slice(match?.[0].length) }
}
