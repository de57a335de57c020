const OUTPUT_FOLDER = /^\.?(dist|build|out|lib|compiled|tmp)([-_.]\w+)?$/
const SOURCE_FOLDERS = [[], ['src'], ['test'], ['tests']]

/** The file that a runner reported, then the files that a build may have compiled it from. */
export function sourcesOf(file: string): string[] {
  const [, stem, kind] = /^(.+)\.([cm]?)js$/.exec(file) ?? []
  if (!stem) return [file]
  const parts = stem.split('/')
  const moved = parts.flatMap((part, at) =>
    OUTPUT_FOLDER.test(part)
      ? SOURCE_FOLDERS.map((folder) => parts.toSpliced(at, 1, ...folder).join('/'))
      : [],
  )
  const endings = [`.${kind}ts`, '.tsx', `.${kind}js`, '.jsx']
  return [...new Set([file, ...[stem, ...moved].flatMap((each) => endings.map((ending) => each + ending))])]
}
