/** The terminal's profile has no preset, and so nothing else that tells the agent where it is. */
export const terminalIntro = (workspace: string) => `You are a coding agent. The workspace is ${workspace}`
