import { parseDocument, stringify } from 'yaml'
import { z } from 'zod'
import { formatCommand, type Run } from '../run/index.ts'
import { parse, Text } from '../schema/index.ts'
import { clip, LongLoopError, oneLine } from '../util/index.ts'
import { splitFrontMatter } from './front-matter.ts'
import { Shelf } from './shelf.ts'

const NAME = /^(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*$/
const NAME_RULE = 'use up to 64 lower-case letters, digits and hyphens, as in release-checklist'

/** DSH ignores a skill that lacks either. */
const FrontMatter = z.object({
  name: z.string().regex(NAME, `is not valid: ${NAME_RULE}`),
  description: Text,
})

function describe(text: string): string {
  const { yaml, isPadded } = splitFrontMatter(text)
  if (yaml === undefined)
    throw new LongLoopError(
      'bad-input',
      'A skill must start with a name and a description between --- lines.',
    )
  if (isPadded)
    throw new LongLoopError('bad-input', 'DSH ignores a skill with spaces after a --- line. Remove them.')
  const document = parseDocument(yaml, { prettyErrors: false })
  const [error] = document.errors
  if (error) throw new LongLoopError('bad-input', `The front matter is not valid YAML: ${error.message}.`)
  return clip(oneLine(parse(FrontMatter, document.toJS(), 'The front matter').description), 300)
}

/** The workspace's own DSH skills. */
export const skills = new Shelf({
  folder: '.dsh/skills',
  suffix: '/SKILL.md',
  validName: NAME,
  nameRule: NAME_RULE,
  summarize: describe,
})

/** Writes a new skill with valid front matter, and returns its path in the workspace. */
export function scaffoldSkill(
  workspace: string,
  { name, description, body }: { name: string; description: string; body: string },
): string {
  const frontMatter = stringify({ name, description: oneLine(description) }, { lineWidth: 0 })
  return skills.create(workspace, name, `---\n${frontMatter}---\n\n${body.trim() || `# ${name}`}\n`)
}

function nameFor({ id, contract }: Run): string {
  const words = contract.objective.toLowerCase().match(/[a-z0-9]{1,11}/g) ?? []
  return words.slice(0, 5).join('-') || `run-${id.toLowerCase()}`
}

const section = (title: string, items: string[], marker = '-') =>
  items.length ? [`## ${title}\n\n${items.map((item) => `${marker} ${oneLine(item)}`).join('\n')}`] : []

/** Saves how a done Run went about its work, and returns the skill's path in the workspace. */
export function saveRunAsSkill(run: Run, name = nameFor(run)): string {
  if (run.state !== 'done')
    throw new LongLoopError('refused', `${run.id} is ${run.state}. Only a done Run can be saved as a skill.`)
  const { objective, acceptance, constraints } = run.contract
  const notes = (kind: string) => run.notes.filter((note) => note.kind === kind).map(({ text }) => text)
  const steps = run.plan.map(({ title }) => title)
  const checks = acceptance.map(({ statement, check, hidden }) =>
    check && !hidden ? `${statement}: \`${formatCommand(check)}\`` : statement,
  )
  const body = [
    `# ${oneLine(objective)}`,
    ...(run.report.summary ? [run.report.summary] : []),
    ...section('Steps', steps, '1.'),
    ...section('Constraints', constraints),
    ...section('Decisions', notes('decision')),
    ...section('Dead ends', notes('dead-end')),
    ...section('How to check the result', checks),
  ].join('\n\n')
  const description = `Use for a task like this one: ${clip(objective, 300)}`
  return scaffoldSkill(run.workspace, { name, description, body })
}
