export interface ToolchainCommand {
  kind: 'build' | 'test'
  /** A shell line, to run in the workspace. */
  command: string
  /** The criterion that it would prove. */
  statement: string
}

/** Paths are from the workspace. */
export interface Project {
  files: string[]
  has: (path: string) => boolean
  /** Empty for a file that is not there. */
  read: (path: string) => Promise<string>
}

export const build = (command: string): ToolchainCommand => ({
  kind: 'build',
  command,
  statement: `The project builds (${command})`,
})

export const test = (command: string): ToolchainCommand => ({
  kind: 'test',
  command,
  statement: `The tests pass (${command})`,
})
