const SECTION = /<(build|profiles)\b[^>/]*>[^]*?<\/\1\s*>/g
const PROPERTIES = /<properties\s*>([^]*?)<\/properties\s*>|<properties\s*\/>/
const PROPERTY = /<([\w.-]+)(?:\s[^>]*?)?(?:\/>|>[^]*?<\/\1\s*>)/g
const COMMENT = /<!--[^]*?-->/g
/** What Surefire, Failsafe and the plugins that check or build for them read from properties. */
const CONFIGURES_CHECKS =
  /^((maven\.(test|main)|surefire|failsafe|junit|jacoco|it)\..+|skip.*|.+\.(skip|fail(s?On|If).+)|test|testFailureIgnore|(excludedG|g)roups|argLine|jvm|enableAssertions|failIfNo.+|dependenciesToScan|forkCount|reuseForks|basedir)$/

function split(pom: string) {
  const text = pom.replaceAll(COMMENT, '')
  const sections = text.match(SECTION) ?? []
  const rest = text.replaceAll(SECTION, '')
  const properties = [...(PROPERTIES.exec(rest)?.[1] ?? '').matchAll(PROPERTY)]
  return { sections, rest, properties: properties.map(([element, name = '']) => ({ name, element })) }
}

/** The properties that belong to the judge: those that configure checks, and any that a pinned part refers to. */
function pinnedNames({ sections, properties }: ReturnType<typeof split>): (name: string) => boolean {
  const names = new Set(properties.map(({ name }) => name).filter((name) => CONFIGURES_CHECKS.test(name)))
  const addReferences = (text: string) => {
    for (const [, name = ''] of text.matchAll(/[$@]\{([^}]+)\}/g)) names.add(name)
  }
  sections.forEach(addReferences)
  for (const name of names) addReferences(properties.find((each) => each.name === name)?.element ?? '')
  return (name) => names.has(name) || CONFIGURES_CHECKS.test(name)
}

/** What in a `pom.xml` runs or configures checks. */
export function pomJudge(pom: string): string {
  const parts = split(pom)
  const isPinned = pinnedNames(parts)
  const properties = parts.properties.flatMap(({ name, element }) => (isPinned(name) ? element : []))
  return [...properties.sort(), ...parts.sections].map((part) => `${part}\n`).join('')
}

/** `delivered`, with those parts as they were in `start`. */
export function pinPom(start: string, delivered: string): string {
  const [before, after] = [split(start), split(delivered)]
  const isPinned = pinnedNames(before)
  const properties = [
    ...before.properties.filter(({ name }) => isPinned(name)),
    ...after.properties.filter(({ name }) => !isPinned(name)),
  ].map(({ element }) => element)
  const pinned = ['<properties>', ...properties, '</properties>', ...before.sections, ''].join('\n')
  return after.rest.replace(PROPERTIES, '').replace(/<\/project\s*>/, (end) => pinned + end)
}
