import { execFileSync, spawnSync } from 'node:child_process'
import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { available, makeScratch } from '@longloop/fixtures'
import { ContractRequest } from 'longloop/schema'
import { afterAll } from 'vitest'
import { verifierFor } from '../../src/index.ts'
import { probeBubblewrap } from '../../src/room/index.ts'

const works = (program, ...args) => spawnSync(program, args).status === 0
export const hasPytest = () => available('pytest', works('python3', '-c', 'import pytest'))
export const hasTool = (program, flag = '--version') => available(program, works(program, flag))

export const HAS_GIT = hasTool('git')

export const ROOMS = [
  ...(available('bubblewrap', (await probeBubblewrap()).usable) ? ['bubblewrap'] : []),
  'portable',
]

const SETTLED = {
  mode: 'inline',
  budget: { rounds: 10, time: 1e6, tokens: 1e6, toolCalls: 100, subagents: 5, onExhaust: 'hard' },
}
/** What the host gives a session whose own shell is unconfined. */
const UNCONFINED = { confine: (argv) => argv, projectVariables: [] }

const opened = []
afterAll(async () => {
  for (const workspace of opened.splice(0)) await workspace.dispose()
})

/** A project on disk, with a Verifier on it and the little of a driver that calling one takes. */
export class Workspace {
  steps = []
  accepted = []

  constructor(files, { room = ROOMS[0], git = HAS_GIT, folder = '', config = {} } = {}) {
    this.top = makeScratch()
    this.root = join(this.top, 'mon projet é')
    this.path = join(this.root, folder)
    this.config = {
      flakyReruns: 0,
      ...config,
      room: { isolation: room === 'portable' ? 'portable' : 'auto' },
    }
    mkdirSync(this.path, { recursive: true })
    this.write(files, this.root)
    this.git = git
    if (git) this.commit('git init -q')
    else this.sh('cp -Rp . ../start')
    this.verifier = this.open()
    opened.push(this)
  }

  open() {
    const home = join(this.top, 'home')
    return verifierFor(this.config)({ workspace: this.path, store: join(home, 'store'), home })
  }

  /** `null` deletes, a function edits, `{ link }` links, and a shebang makes a file executable. */
  write(files, base = this.path) {
    for (const [name, content] of Object.entries(files)) {
      const path = join(base, name)
      const text = typeof content === 'function' ? content(readFileSync(path, 'utf8')) : content
      if (typeof text !== 'string') rmSync(path, { recursive: true, force: true })
      if (text === null) continue
      mkdirSync(dirname(path), { recursive: true })
      if (typeof text === 'object') symlinkSync(text.link, path)
      else writeFileSync(path, text)
      if (text.startsWith?.('#!')) chmodSync(path, 0o755)
    }
    return this
  }

  sh(line) {
    return execFileSync('sh', ['-c', line], { cwd: this.root, encoding: 'utf8', stdio: 'pipe' })
  }

  commit(first = 'true') {
    this.sh(
      `${first} && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm t --allow-empty`,
    )
  }

  context(extra) {
    return {
      signal: new AbortController().signal,
      sandbox: UNCONFINED,
      onStep: (step) => this.steps.push(step),
      ...extra,
    }
  }

  /** Takes a contract, or just its one check. */
  async start(given, { gateOnly, ...context } = {}) {
    const { check, ...rest } = typeof given === 'string' ? { check: given } : given
    const acceptance = check ? [{ statement: 'The tests pass', check }] : []
    const request = ContractRequest.parse({
      objective: 'Make add() add',
      gates: { toolchain: 'off' },
      acceptance,
      ...rest,
    })
    this.terms = await this.verifier.preflight(request, { ...SETTLED, gateOnly }, this.context(context))
    this.verdict = this.terms.preflight.verdict
    return this.terms
  }

  async claim({ ask, ...request } = {}) {
    const tree = await this.verifier.observe(this.terms.preflight)
    const base = {
      accepted: this.accepted,
      finishedTasks: [],
      evidence: [],
      evaluate: true,
      previous: this.verdict,
    }
    this.steps = []
    this.verdict = await this.verifier.verify(
      { ...this.terms, ...base, tree, ...request },
      this.context({ ask }),
    )
    return this.verdict
  }

  async amend(changes, judgeFrom) {
    const contract = { ...this.terms.contract, ...changes }
    this.steps = []
    this.terms = await this.verifier.repin({ from: this.terms, contract, judgeFrom }, this.context())
    return this.terms
  }

  /** Accepts exactly what the last verdict put up for review. */
  async accept() {
    const { review, tree } = this.verdict
    if (review.judge) await this.amend({}, tree)
    this.accepted.push(...review.criteria)
    return this.claim()
  }

  /** Back to the files that it started from. */
  reset({ keepIgnored = false } = {}) {
    if (this.git) this.sh(`git reset -q --hard && git clean -qfd${keepIgnored ? '' : 'x'}`)
    else this.sh('find . -mindepth 1 -delete && cp -Rp ../start/. .')
  }

  async dispose() {
    await this.verifier.close()
    rmSync(this.top, { recursive: true, force: true })
  }
}

/** Everything that a verdict says against the work. */
export const objections = ({ criteria, findings }) =>
  [...criteria, ...findings].flatMap(({ status, detail }) => (status === 'pass' ? [] : detail)).join('\n')

export const installedVitest = dirname(createRequire(import.meta.url).resolve('vitest/package.json'))
