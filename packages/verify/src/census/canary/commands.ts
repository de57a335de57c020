import type { Command } from 'longloop/schema'
import { shellWord } from '../probe/shims.ts'
import { RUNNERS } from '../runners/index.ts'
import { commandsOf } from './shell.ts'

/** Steps that only set the scene for a later one. */
const SETTING = /^(cd|export|source|\.|set|unset)\s|^\w+=\S*$/
const SCRIPT_CALL =
  /^(?:npm|pnpm|yarn|bun)\s+(?:(?:-s|--silent|run|run-script)\s+)*([\w:.-]+)(?:\s+(?:--\s+)?(.*))?$/s
const TASK_LIST = /^(?:npm-run-all2?|run-s|run-p)\s+(.*)$/
/** The part of a pytest argument that picks one test from its file, and would leave the canaries out. */
const ONE_PYTEST = /(?<=\.py)::[\w:]+(\[[^\]]*\])?/g
const MAX_DEPTH = 8

/** The steps of a shell line that start a test runner, looking through package scripts. */
function runnerSteps(line: string, scripts: Record<string, string>, depth = 0): string[] {
  if (depth > MAX_DEPTH) return []
  const script = (name: string, args = '') => {
    const text = Object.hasOwn(scripts, name) ? scripts[name] : undefined
    return text === undefined ? undefined : runnerSteps(`${text} ${args}`, scripts, depth + 1)
  }
  const setting: string[] = []
  return commandsOf(line).flatMap((step) => {
    if (SETTING.test(step)) setting.push(step)
    const [, name = '', args] = SCRIPT_CALL.exec(step) ?? []
    const tasks = TASK_LIST.exec(step)?.[1]?.split(/\s+/)
    const inScript = setting.some((each) => each.startsWith('cd'))
      ? undefined
      : script(name === 't' ? 'test' : name, args)
    const direct =
      RUNNERS.some((runner) => runner.invokedBy.test(step)) && !SETTING.test(step)
        ? [step.replace(ONE_PYTEST, '')]
        : []
    const steps = inScript ?? tasks?.flatMap((task) => script(task) ?? []) ?? direct
    return steps.map((each) => [...setting, each].join(' && '))
  })
}

/**
 * Commands to try in order until one reports a canary. A linter or formatter would reject it, so the first
 * goes straight to the runners, and goes on after one fails. The check itself is for wrappers that hide theirs.
 */
export function canaryCommands(check: Command, scripts: Record<string, string>): Command[] {
  const line =
    typeof check === 'string'
      ? check
      : check.map((word) => (/^[\w./:=-]+$/.test(word) ? word : shellWord(word))).join(' ')
  const steps = runnerSteps(line, scripts)
  if (steps.length === 0 || (steps.length === 1 && steps[0] === line)) return [check]
  const bins = ['', '/..', '/../..', '/../../..'].map((up) => `$PWD${up}/node_modules/.bin`).join(':')
  return [`export PATH="${bins}:$PATH"; ${steps.map((step) => `(${step})`).join('; ')}`, check]
}
