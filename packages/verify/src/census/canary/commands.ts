import type { Command } from 'longloop/schema'
import { RUNNERS } from '../runners/index.ts'
import { lineOf, MAX_SCRIPT_DEPTH, scriptCalledBy, type Scripts, SETTING, stepsOf } from '../steps.ts'

const TASK_LIST = /^(?:npm-run-all2?|run-s|run-p)\s+(.*)$/
/** The part of a pytest argument that picks one test from its file, and would leave the canaries out. */
const ONE_PYTEST = /(?<=\.py)::[\w:]+(\[[^\]]*\])?/g

/** The steps of a shell line that start a test runner, looking through package scripts. */
function runnerSteps(line: string, scripts: Scripts, depth = 0): string[] {
  if (depth > MAX_SCRIPT_DEPTH) return []
  const inScript = (step: string) => {
    const script = scriptCalledBy(step, scripts)
    return script && runnerSteps(script.line, scripts, depth + 1)
  }
  const setting: string[] = []
  return stepsOf(line).flatMap(({ text: step }) => {
    if (SETTING.test(step)) setting.push(step)
    const hasMoved = setting.some((each) => each.startsWith('cd'))
    const tasks = TASK_LIST.exec(step)?.[1]?.split(/\s+/)
    const isRunner = RUNNERS.some((runner) => runner.invokedBy.test(step)) && !SETTING.test(step)
    const steps =
      (hasMoved ? undefined : inScript(step)) ??
      tasks?.flatMap((task) => inScript(`npm run ${task}`) ?? []) ??
      (isRunner ? [step.replace(ONE_PYTEST, '')] : [])
    return steps.map((each) => [...setting, each].join(' && '))
  })
}

/**
 * Commands to try in order until one reports a canary. A linter or formatter would reject it, so the first
 * goes straight to the runners, and goes on after one fails. The check itself is for wrappers that hide theirs.
 */
export function canaryCommands(check: Command, scripts: Scripts): Command[] {
  const line = lineOf(check)
  const steps = runnerSteps(line, scripts)
  if (steps.length === 0 || (steps.length === 1 && steps[0] === line)) return [check]
  const bins = ['', '/..', '/../..', '/../../..'].map((up) => `$PWD${up}/node_modules/.bin`).join(':')
  return [`export PATH="${bins}:$PATH"; ${steps.map((step) => `(${step})`).join('; ')}`, check]
}
