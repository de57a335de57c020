import type { Dialect, Statement } from './dialect.ts'

const PROLOGUE = `[Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false)
trap [Management.Automation.CommandNotFoundException] {
  [Console]::Error.WriteLine($_.Exception.CommandName + ': command not found'); exit 127
}`

/** `$?` sees a failure in any stage of a pipeline, and the exit code one inside a script block. */
const EPILOGUE =
  'if ($? -and -not $LASTEXITCODE) { exit 0 }; if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1'

const STRETCH = /'(?:''|[^'])*'|"(?:`.|[^"`])*"|(?:`.|[^'"`])+/gs

// The only parser on npm is a native grammar, which the bundle cannot inline. Words and their commands are enough.
const TOKEN = new RegExp(
  [
    /(?<skipped><#.*?#>|#[^\n]*|`\r?\n|[\d*]?>&\d)/,
    /(?<text>@(?<quote>['"])\r?\n.*?\n\k<quote>@)/,
    /(?<redirect>[\d*]?>>?)/,
    /(?<open>[@$]?[({])|(?<close>[)}])|(?<end>[;|&\n])/,
    /(?<word>(?:'[^']*'|"(?:`.|[^"`])*"|`\S|` |, *|[^\s'"`;|&(){}>])+)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gs',
)

/** Stands for a value that only running the line would give. */
const UNKNOWN = '$_'

/** PowerShell takes either slash in a path, on every platform. */
const unquote = (word: string) =>
  word
    .replace(STRETCH, (stretch) =>
      stretch.startsWith("'")
        ? stretch.slice(1, -1).replaceAll("''", "'")
        : stretch.replaceAll(/^"|"$|`(.)/gs, '$1'),
    )
    .replaceAll('\\', '/')

function* read(line: string): Generator<Statement> {
  const outer: Statement[] = []
  let current: Statement = { words: [], writes: [] }
  let into = current.words
  for (const { groups = {} } of `${line}\n`.matchAll(TOKEN)) {
    const { skipped, text, redirect, open, close, end, word } = groups
    if (skipped) continue
    if (word ?? text ?? open) into.push(word ? unquote(word) : UNKNOWN)
    if (open) outer.push(current)
    else if (close ?? end) yield current
    if (open ?? close ?? end) current = (close ? outer.pop() : undefined) ?? { words: [], writes: [] }
    into = redirect ? current.writes : current.words
  }
}

export const powerShell: Dialect = {
  program: 'pwsh',
  fallback: 'powershell',
  argumentsFor: (line) => ['-NoProfile', '-NonInteractive', '-Command', `${PROLOGUE}\n${line}\n${EPILOGUE}`],
  read,
  stretch: STRETCH,
  escape(text, stretch) {
    if (stretch.startsWith("'")) return text.replaceAll("'", "''")
    return text.replaceAll(stretch.startsWith('"') ? /["$`]/g : /[^\p{L}\p{N}_.:\\/-]/gu, '`$&')
  },
}
