import { posix } from 'node:path'
import { formatCommand } from 'longloop/run'
import { listOf } from 'longloop/util'
import type { Check } from '../checks.ts'
import type { Execution } from '../gate/execute.ts'
import type { Project } from '../project.ts'

const MAX_FILES_READ = 50
const NETWORK_ERROR =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|Network is unreachable|failure in name resolution|Name or service not known|Could(n't| not) resolve host|dial tcp|UnknownHost|Could not transfer artifact|fetch failed|ECONNREFUSED|Connection refused/
const USES_GIT = /not a git repository|(^|['"`/])\.git\b(?!\w)|(^|['"`])git['"` ]/im

const mentions = (text: string, word: string) =>
  new RegExp(`(?<![\\w.-])${word.replaceAll(/[^\w]/g, '\\$&')}(?![\\w-]|\\.\\w)`).test(text)

function usesPath(path: string, text: string): boolean {
  const name = posix.basename(path)
  if (name === '.git') return USES_GIT.test(text)
  return mentions(text, name) || (name === '.env' && /dotenv/.test(text))
}

/** A plain word such as `USER` counts only where it is read as a variable. */
function usesVariable(name: string, text: string): boolean {
  const lead = /.+_.+/.test(name) ? '\\b' : String.raw`(\$\{?|env(iron)?(\.get|::var)?[.[(]['"]?)`
  return new RegExp(`${lead}${name.replaceAll(/\W/g, '.')}\\b`).test(text)
}

/**
 * Where a check failed or skipped a test, names the keys that would lift whatever it seems to have missed.
 * This reads the output and the tests: trying it out would hand a check what nobody agreed to give it.
 */
export async function isolationHints(
  check: Check,
  execution: Execution,
  project: Project,
  hasNetwork: boolean,
): Promise<string[]> {
  const { census, exitCode, withheld, stdout, stderr } = execution
  const troubled = census.tests.filter(({ failed, skipped }) => failed + skipped > 0)
  if (exitCode === (check.expect?.exit ?? 0) && troubled.length === 0) return []
  const files = [...new Set(troubled.map(({ file }) => file))].filter(Boolean).slice(0, MAX_FILES_READ)
  const sources = await Promise.all(files.map((file) => project.read(file)))
  const text = [formatCommand(check.check), stdout, stderr, ...sources].join('\n')

  const paths = withheld.paths.filter((path) => usesPath(path, text))
  const variables = withheld.variables.filter((name) => usesVariable(name, text))
  const hints: string[] = []
  if (paths.length > 0)
    hints.push(`Checks do not see ${listOf(paths)}; \`expose: [${paths.join(', ')}]\` lifts that.`)
  if (variables.length > 0)
    hints.push(`Checks do not get ${listOf(variables)}; \`env: [${variables.join(', ')}]\` lifts that.`)
  if (!hasNetwork && NETWORK_ERROR.test(stdout + stderr))
    hints.push('Checks have no network; `network: true` lifts that.')
  return hints
}
