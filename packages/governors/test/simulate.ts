import { record, sampleVerdict } from '@longloop/fixtures/sample-run'
import { nextRound, TICK_MS } from 'longloop/run'
import { decide } from '../src/index.ts'

const FACTS = { toolCalls: 2, toolErrors: 0, reads: 0, newReads: 0, sameCalls: false, polledLiveJob: false }

function playRound(run, { tree = run.tree, events = [], facts, outcome = 'completed', tokens = 10 }) {
  record(run, { type: 'round-admitted', round: nextRound(run) })
  record(run, {
    type: 'model-called',
    usage: { input: tokens, output: 0, cacheReads: 0 },
    cost: 0,
    verification: false,
  })
  for (const event of events) record(run, event)
  if (tree !== run.tree) record(run, { type: 'tree-changed', tree, count: 1, paths: ['a'], outOfScope: [] })
  record(run, { type: 'round-ended', outcome, facts: { ...FACTS, ...facts } })
}

function waitOut(run, deadline) {
  while (run.updatedAt + TICK_MS < deadline) record(run, { type: 'tick' }, run.updatedAt + TICK_MS)
  record(run, { type: 'jobs-seen', live: run.jobs, outwaited: true }, deadline)
}

/**
 * Acts on decisions as the driver does, until one is a stop. `agent` gives each attempt's doings,
 * `gate` a tree's verdict, and `watch` sees the Run after every decision.
 */
export function simulate(run, { agent, gate = (tree) => sampleVerdict(tree), watch = () => {} }) {
  const decisions = []
  let attempts = 0
  while (decisions.length < 20_000) {
    const decision = decide(run, run.updatedAt)
    decisions.push(decision)
    record(run, { type: 'decided', decision })
    watch(run, decision)
    if (decision.kind === 'stop')
      return { stop: decision, decisions, stalls: run.rounds.map(({ stall }) => stall) }
    if (decision.kind === 'round') playRound(run, agent(++attempts, run))
    if (decision.kind === 'audit') record(run, { type: 'audited', gaps: [] })
    if (decision.kind === 'wait') waitOut(run, run.updatedAt + decision.ms)
    if (decision.kind === 'verify') {
      const verdict = gate(run.tree, run)
      const partial = decision.only && {
        scope: 'partial',
        status: 'unknown',
        criteria: verdict.criteria.filter(({ id }) => decision.only.includes(id)),
      }
      record(run, { type: 'verified', trigger: decision.trigger, verdict: { ...verdict, ...partial } })
    }
  }
  throw new Error(
    `It never stopped: ${decisions
      .slice(-5)
      .map(({ kind }) => kind)
      .join(', ')}`,
  )
}
