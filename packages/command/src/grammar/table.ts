/** Where a command was typed: as `/run` in a DSH session, or as `longloop` in a terminal. */
export type Surface = 'session' | 'terminal'

export const prefixOf = (surface: Surface) => (surface === 'session' ? '/run' : 'longloop')

export interface Flag {
  /** What its value is called in help. A flag without one is a switch. */
  value?: string
  repeats?: true
  about: string
}

export const FLAGS = {
  contract: { value: 'FILE', about: 'A YAML or JSON contract. Other flags add to it, or override it' },
  check: { value: 'CMD', repeats: true, about: 'A command that must exit 0' },
  accept: { value: 'SPEC', repeats: true, about: 'A criterion: "statement | command | expectation"' },
  timeout: { value: 'TIME', about: 'How long each check given by a flag may take' },
  deliverable: { value: 'TEXT', about: 'What the Run hands over, in words' },
  file: { value: 'PATH', repeats: true, about: 'A file that must exist at the end' },
  constraint: { value: 'TEXT', repeats: true, about: 'What the work must respect' },
  'non-goal': { value: 'TEXT', repeats: true, about: 'What is out of scope' },
  freeze: { value: 'GLOB', repeats: true, about: 'Paths that may not change at all' },
  thaw: { value: 'GLOB', repeats: true, about: 'Tests that this Run is meant to change' },
  excuse: { value: 'TEST', repeats: true, about: 'A test that already fails or flakes' },
  expose: { value: 'PATH', repeats: true, about: 'A quarantined path that checks may read' },
  env: { value: 'NAME', repeats: true, about: 'A secret variable to pass to checks' },
  network: { about: 'Let checks use the network' },
  rounds: { value: 'N', about: 'Limit on rounds' },
  time: { value: 'TIME', about: 'Limit on working time, such as 90m' },
  tokens: { value: 'N', about: 'Limit on tokens, such as 500k' },
  'tool-calls': { value: 'N', about: 'Limit on tool calls' },
  subagents: { value: 'N', about: 'Limit on subagents' },
  cost: { value: 'N', about: 'Limit on cost, where prices are configured' },
  'on-exhaust': { value: 'HOW', about: 'hard, or handoff for one more round to tidy up' },
  mode: { value: 'MODE', about: 'inline, fresh or hybrid' },
  assurance: { value: 'LEVEL', about: 'self, executable or independent' },
  gate: {
    value: 'NAME=HOW',
    repeats: true,
    about: 'Set stubs, toolchain or taskChecks to enforce, observe or off',
  },
  review: { value: 'N', about: 'Gap-audit passes after the gate first goes green' },
  manual: { about: 'Wait for a person to step each round' },
  draft: { about: 'Ask for confirmation even where the Run could start at once' },
  yes: { about: 'Confirm a draft. Never overrides a refusal' },
  answer: { value: 'TEXT', about: "The answer to the Run's question" },
  change: {
    value: 'SPEC',
    repeats: true,
    about: 'Reword a criterion: "C1 | statement | command | expectation"',
  },
  withdraw: { value: 'ID', repeats: true, about: 'Drop a criterion' },
  keep: { value: 'N', about: 'How many finished Runs keep their snapshots' },
  json: { about: 'Print exactly one JSON object on stdout' },
  help: { about: 'Describe the command' },
} satisfies Record<string, Flag>
export type FlagName = keyof typeof FLAGS

export const flagOf = (name: string): Flag | undefined =>
  Object.hasOwn(FLAGS, name) ? FLAGS[name as FlagName] : undefined

/** The key of a contract's `budget` that each flag sets. */
export const LIMIT_FLAGS = {
  rounds: 'rounds',
  time: 'time',
  tokens: 'tokens',
  'tool-calls': 'toolCalls',
  subagents: 'subagents',
  cost: 'cost',
  'on-exhaust': 'onExhaust',
} as const

const BUDGET = Object.keys(LIMIT_FLAGS) as FlagName[]
const CHECKS = [
  'contract',
  'check',
  'accept',
  'timeout',
  'file',
  'excuse',
  'expose',
  'env',
  'network',
] as const
const TERMS = ['deliverable', 'constraint', 'non-goal', 'freeze', 'thaw'] as const
const CONDUCT = ['mode', 'assurance', 'gate', 'review', 'manual', 'draft', 'yes'] as const

export interface Command {
  about: string
  /** What its text is called in help: in brackets if optional. Without this it takes none. */
  text?: string
  /** A Run's id may come first. */
  takesId?: true
  flags?: readonly FlagName[]
  only?: Surface
}

export const COMMANDS = {
  start: { about: 'Start a Run', text: '[OBJECTIVE]', flags: [...CHECKS, ...TERMS, ...BUDGET, ...CONDUCT] },
  confirm: { about: 'Start the draft' },
  status: { about: 'Show where the Run stands', takesId: true },
  list: { about: "List this workspace's Runs" },
  pause: { about: 'Pause the Run' },
  resume: {
    about: 'Continue the Run. A limit given is the new total',
    takesId: true,
    flags: [...BUDGET, 'answer', 'mode'],
  },
  stop: { about: 'End the Run for good, or discard the draft', text: '[REASON]' },
  step: { about: 'Let a --manual Run take its next round' },
  answer: { about: "Answer the Run's question", text: 'TEXT' },
  steer: { about: 'Pin an instruction for every later round', text: 'TEXT' },
  unpin: { about: 'Drop a pinned instruction', text: 'PIN' },
  verify: { about: "Run the gate, on the Run's contract or on the one given", flags: CHECKS },
  amend: {
    about: 'Change the contract. Every amendment is recorded',
    takesId: true,
    flags: ['change', 'withdraw', 'freeze', 'thaw', 'excuse', ...BUDGET],
  },
  accept: {
    about: 'Accept what awaits review, or just the criteria or judge named',
    takesId: true,
    text: '[C1… | judge]',
  },
  handoff: { about: 'Write and show the handoff', takesId: true },
  diff: { about: 'Show what the Run changed, or what one round did', takesId: true, text: '[ROUND | best]' },
  restore: { about: 'Put the workspace back to a snapshot', takesId: true, text: 'ROUND | best | undo' },
  skill: { about: 'Save a done Run as a skill', takesId: true, text: '[NAME]' },
  metrics: { about: "Show figures over this workspace's Runs" },
  prune: { about: 'Drop old snapshots. Journals are kept', flags: ['keep'] },
  audit: {
    about: "Check a ledger's chain and replay its decisions",
    takesId: true,
    text: '[FILE]',
    only: 'terminal',
  },
  doctor: { about: 'Check the host, the isolation and the records', only: 'terminal' },
  version: { about: "Show LongLoop's version", only: 'terminal' },
  help: { about: 'Describe a command', text: '[COMMAND]' },
} satisfies Record<string, Command>
export type CommandName = keyof typeof COMMANDS

export const commandOf = (name: CommandName): Command => COMMANDS[name]

/** `longloop run` is `/run start`. */
export const wordOf = (name: CommandName, surface: Surface) =>
  name === 'start' && surface === 'terminal' ? 'run' : name

export const commandsOn = (surface: Surface) =>
  (Object.keys(COMMANDS) as CommandName[]).filter((name) => (commandOf(name).only ?? surface) === surface)

export const findCommand = (word: string, surface: Surface) =>
  commandsOn(surface).find((name) => word === name || word === wordOf(name, surface))

export const flagsOf = (name: CommandName, surface: Surface): FlagName[] => [
  ...(commandOf(name).flags ?? []),
  ...(surface === 'terminal' ? (['json'] as const) : []),
]
