import { hash } from 'node:crypto'
import type { Policy, RoundFacts } from 'longloop/schema'
import { clip, oneLine } from 'longloop/util'
import { type SeenCall, stuckPattern } from './patterns.ts'

export interface FinishedCall {
  name: string
  args: unknown
  result: string
  failed: boolean
  exitCode?: number
  /** It looked in on a job that is still running. */
  polledLiveJob: boolean
}

const SHELLS = new Set(['bash', 'pwsh'])
const READ_TOOLS = new Set(['read', 'read_image', 'glob', 'grep', 'lsp', 'skill', 'web_search', 'web_fetch'])
const READ_COMMAND =
  /^\s*(cd|cat|head|tail|ls|tree|wc|nl|sort|uniq|grep|rg|find|stat|file|diff|sed -n|git (log|show|diff|status|blame|grep|ls-files)|(Get|Select|Sort|Measure)-\w+|Test-Path|Set-Location|gc|gci|sls|dir)\b/i
/** Timings differ between two runs of one command that otherwise came out the same. */
const TIMING = /\d+(\.\d+)? ?(ms|s|secs?|seconds)\b|duration_ms:? [\d.]+|\d\d:\d\d:\d\d(\.\d+)?/g

function field(args: unknown, key: string): string | undefined {
  const value: unknown = typeof args === 'object' && args !== null ? Reflect.get(args, key) : undefined
  return typeof value === 'string' ? value : undefined
}

const isReadTool = (name: string, args: unknown) =>
  READ_TOOLS.has(name) || (name === 'str_replace_editor' && field(args, 'command') === 'view')

function isReadCommand(command: string): boolean {
  const redirects = command.replace(/2>\S+/g, '').includes('>')
  return !redirects && command.split(/&&|[;\n]|\s\|\|?\s/).every((stage) => READ_COMMAND.test(stage))
}

const noCounts = () => ({ toolCalls: 0, toolErrors: 0, reads: 0, newReads: 0, polledLiveJob: false })

/** Turns a Run's tool calls into the facts that each round is judged on. */
export class CallMeter {
  readonly #limits: Policy['stuck']
  readonly #everRead = new Set<string>()
  #recent: SeenCall[] = []
  #counts = noCounts()
  #calls: string[] = []
  #callsBefore = ''

  constructor(limits: Policy['stuck']) {
    this.#limits = limits
  }

  get callsThisRound(): number {
    return this.#counts.toolCalls
  }

  record({ name, args, result, failed, exitCode, polledLiveJob }: FinishedCall): void {
    const counts = this.#counts
    counts.toolCalls++
    if (failed) counts.toolErrors++
    counts.polledLiveJob ||= polledLiveJob
    if (polledLiveJob) return

    // A shell call's description is free text, which a looping model varies.
    const command = SHELLS.has(name) ? field(args, 'command') : undefined
    const call = hash('sha1', `${name} ${command ?? JSON.stringify(args)}`)
    const signature = hash('sha1', call + result.replace(TIMING, ''))
    const read = command === undefined ? isReadTool(name, args) : isReadCommand(command)
    if (read) counts.reads++
    if (read && !failed && !this.#everRead.has(signature)) {
      this.#everRead.add(signature)
      counts.newReads++
    }
    const target = command ?? field(args, 'file_path') ?? field(args, 'pattern') ?? field(args, 'path')
    const label = target === undefined ? name : `${name} \`${oneLine(clip(target, 80))}\``
    this.#calls.push(call)
    this.#recent.push({
      signature,
      label,
      isClean: exitCode === 0,
      mayEdit: !read && !name.startsWith('run_'),
    })
  }

  /** Closes the round. `edited`: it left the workspace in a state never seen before. */
  endRound(edited: boolean): RoundFacts {
    const pattern = stuckPattern(this.#recent, this.#calls.length, this.#limits)
    const calls = this.#calls.join()
    const onlyPolled = this.#counts.polledLiveJob && calls === ''
    const facts = {
      ...this.#counts,
      pattern,
      onlyPolled,
      sameCalls: calls !== '' && calls === this.#callsBefore,
    }
    const last = this.#recent.at(-1)
    if (last && edited) last.edited = true
    this.#recent = this.#recent.slice(-this.#limits.window)
    this.#counts = noCounts()
    this.#calls = []
    this.#callsBefore = calls
    return facts
  }

  /** Calls that led to progress are no part of a later pattern. */
  forgetPatterns(): void {
    this.#recent = []
  }
}
