import picomatch from 'picomatch'

const bare = (path: string) => path.replace(/^\.\/|\/$/g, '') || '.'

/** Tells whether a path is in a task's write scope: a list of files, folders and globs. */
export function inScope(writeScope: string[]): (path: string) => boolean {
  const scopes = writeScope.map(bare)
  if (scopes.includes('.')) return () => true
  const matches = picomatch(
    scopes.flatMap((scope) => [scope, `${scope}/**`]),
    { dot: true },
  )
  return (path) => matches(bare(path))
}
