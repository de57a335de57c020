/** A command as a line of shell writes it. */
export interface Statement {
  /** The program and its arguments, unquoted and unexpanded. */
  words: string[]
  /** Files that its output is redirected to. */
  writes: string[]
}

/** What a line holds, in order. A change of folder inside a subshell ends with it. */
export type Step = Statement | 'enter-subshell' | 'leave-subshell'

/** What LongLoop needs to know of a shell. */
export interface Dialect {
  program: string
  /** What every system of its kind has. */
  fallback: string
  /** The arguments that run `line`, so that a pipeline fails if any stage does, and 127 means no such program. */
  argumentsFor(line: string): string[]
  /** Reads `line`, as well as it can be read. Nothing is run. */
  read(line: string): Iterable<Step>
  /** Matches each stretch of a line: in single quotes, in double quotes, or bare. */
  stretch: RegExp
  /** `text`, as it has to be written inside `stretch`. */
  escape(text: string, stretch: string): string
}
