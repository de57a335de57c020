import type { Command } from 'longloop/schema'
import { parse } from 'unbash'
import { invocationsOf, programOf, shellWord } from '../shell/index.ts'
import type { Census } from './census.ts'
import { RUNNERS } from './runners/index.ts'

/** A package's scripts, by name. */
export type Scripts = Record<string, string>

/** Steps that only set the scene for a later one. */
export const SETTING = /^(cd|export|source|\.|set|unset)\s|^\w+=\S*$/
export const MAX_SCRIPT_DEPTH = 8

const SCRIPT_CALL =
  /^(?:npm|pnpm|yarn|bun)\s+(?:(?:-s|--silent|run|run-script)\s+)*([\w:.-]+)(?:\s+(?:--\s+)?(.*))?$/s
const HOUSEKEEPING = /^(cd|export|set|unset|mkdir|rm)\s|^\w+=\S*$/
/** Programs whose work is to run other commands. */
const LAUNCHER =
  /^(npm|pnpm|yarn|bun|make|just|task|turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently|tox|nox|xargs|find|eval|source|\.|(ba|da|z)?sh|mvn[wd]?|gradlew?)$|\.(ba)?sh$/
const LAUNCHERS_OWN_TESTS = /^(bun|gradlew?) test( -|$)/
/** A script that starts a runner may go on to other things. */
const SCRIPT = /^python|^(node|tsx)\b(?!.*\s--test(\s|$))/

export const lineOf = (command: Command) =>
  typeof command === 'string'
    ? command
    : command.map((word) => (/^[\w./:=-]+$/.test(word) ? word : shellWord(word))).join(' ')

/** Each step of a shell line: whatever stands between `&&`, `||`, `;` and line ends. */
export function stepsOf(line: string): { text: string; isPlain: boolean }[] {
  return parse(line)
    .commands.flatMap(({ command }) => (command.type === 'AndOr' ? command.commands : [command]))
    .map(({ type, pos, end }) => ({ text: line.slice(pos, end), isPlain: type === 'Command' }))
}

/** The package script that a step calls, and the line that this runs. */
export function scriptCalledBy(step: string, scripts: Scripts): { name: string; line: string } | undefined {
  const [, called = '', args = ''] = SCRIPT_CALL.exec(step) ?? []
  const name = called === 't' ? 'test' : called
  return Object.hasOwn(scripts, name) ? { name, line: `${scripts[name]} ${args}` } : undefined
}

/** The words of the only program that a line runs. Undefined wherever reading it leaves a doubt. */
function soleProgram(line: string, scripts: Scripts, depth = 0): string[] | undefined {
  const steps = stepsOf(line)
  const last = steps.pop()
  if (!last?.isPlain || depth > MAX_SCRIPT_DEPTH || !steps.every(({ text }) => HOUSEKEEPING.test(text)))
    return undefined
  const script = steps.length === 0 ? scriptCalledBy(last.text, scripts) : undefined
  if (!script) return invocationsOf(last.text, '.').at(0)?.words
  const mayRunOthers =
    Object.hasOwn(scripts, `post${script.name}`) || last.text.replace(/ -- .*/s, '').includes(' -')
  return mayRunOthers ? undefined : soleProgram(script.line, scripts, depth + 1)
}

/** Whether a check that ran was nothing but its test runner, so that a failing test can have cut no step short. */
export function isRunnerAlone(
  check: Command,
  scripts: Scripts,
  { census, output }: { census: Census; output: string },
): boolean {
  const words = soleProgram(lineOf(check), scripts)
  if (!words) return false
  const call = [programOf(words), ...words.slice(1)].join(' ').replace(/^python[\d.]* (-[A-Zbsu] )*-m /, '')
  if (LAUNCHER.test(programOf(words)) && !LAUNCHERS_OWN_TESTS.test(call)) return false
  if (census.runners.includes('report')) return true
  return (
    !SCRIPT.test(call) &&
    RUNNERS.some(({ invokedBy, hadMoreToDo }) => call.search(invokedBy) === 0 && !hadMoreToDo?.test(output))
  )
}
