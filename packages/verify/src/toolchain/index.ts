import { javascript } from './javascript.ts'
import { cargo, go, make, maven } from './others.ts'
import type { Project, ToolchainCommand } from './project.ts'
import { python } from './python.ts'

export type { ToolchainCommand } from './project.ts'

/** The project's own build and test commands, builds first. */
export async function detectToolchain({
  files,
  read,
}: {
  files: string[]
  read: (path: string) => Promise<string | undefined>
}): Promise<ToolchainCommand[]> {
  const all = new Set(files)
  const project: Project = {
    has: (path) => all.has(path),
    files: files.filter((path) => !path.startsWith('../')),
    read: async (path) => (await read(path))?.replace(/^\uFEFF/, '') ?? '',
  }
  const found = [
    await javascript(project),
    await python(project),
    go(project),
    await cargo(project),
    maven(project),
  ].flat()
  // A Makefile beside a manifest mostly repeats it, so it only supplies tests that nothing else did.
  const commands = found.some(({ kind }) => kind === 'test')
    ? found
    : [...found, ...(await make(project, found))]
  return commands.toSorted((a, b) => a.kind.localeCompare(b.kind))
}
