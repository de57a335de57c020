import type { Preflight } from 'longloop/schema'
import type { z } from 'zod'
import { VerifyConfig } from './config.ts'
import { auditGaps } from './gate/gap-audit.ts'
import { type Equipment, openGate } from './gate/gate.ts'
import { pruneResults } from './gate/results.ts'
import { verify } from './gate/verify.ts'
import { guardFrozen } from './guard.ts'
import { getRecord, type Pins } from './pins.ts'
import { preflight } from './preflight/preflight.ts'
import { repin } from './preflight/repin.ts'
import { openRoom } from './room/index.ts'
import { openTree, type Place, type Tree } from './tree/index.ts'
import type { GateContext, OpenVerifier, Terms, Verifier } from './verifier.ts'

function createVerifier(place: Place, current: VerifyConfig, inThread: boolean): Verifier {
  const opened = new Map<string, Equipment>()
  function equip(config: VerifyConfig): Equipment {
    const key = JSON.stringify(config)
    const known = opened.get(key)
    if (known) return known
    const tree = openTree(place, { config: config.tree, inThread })
    const fresh = { tree, config, room: openRoom(tree, config.room) }
    opened.set(key, fresh)
    return fresh
  }
  const equipment = equip(current)
  const { tree } = equipment
  const pinsOf = ({ pins }: Preflight) => getRecord<Pins>(tree, pins)
  async function gateFor(terms: Terms, context: GateContext) {
    const pins = await pinsOf(terms.preflight)
    return openGate(equip(pins.config), pins, terms.contract, context)
  }
  async function withScope<Result>(start: Preflight, work: (tree: Tree, scope: string) => Promise<Result>) {
    const { config, scope } = await pinsOf(start)
    return work(equip(config).tree, scope)
  }

  const prune: Verifier['prune'] = async (runs) => {
    const keep = { snapshots: [] as string[], objects: [] as string[] }
    const nonces: string[] = []
    for (const { preflight: start, verdict, trees } of runs) {
      const { nonce, scope, judge, dependencies, baselines, hidden } = await pinsOf(start)
      nonces.push(nonce)
      keep.snapshots.push(...trees, start.verdict.tree, verdict.tree, judge.snapshot, dependencies)
      keep.objects.push(
        start.pins,
        scope,
        ...[start.verdict, verdict].flatMap(({ memo }) => memo ?? []),
        ...Object.values(baselines).map(({ execution }) => execution),
        ...Object.values(hidden).flatMap((files) => files.map(({ hash }) => hash)),
      )
    }
    await pruneResults(tree.place.store, nonces)
    await equipment.room.clear()
    return tree.prune(keep)
  }

  return {
    preflight: (request, settled, context) => preflight(equipment, request, settled, context),
    repin: async (amended, context) =>
      repin(await gateFor({ ...amended.from, contract: amended.contract }, context), amended),
    verify: async (request, context) => verify(await gateFor(request, context), request),
    audit: async (request, context) => auditGaps(await gateFor(request, context), request.tree),
    guard: (contract, call) => guardFrozen(contract, call, tree.place.workspace),
    digest: (start) => withScope(start, (own, scope) => own.digest(scope)),
    observe: (start) => withScope(start, (own, scope) => own.snapshot(scope)),
    changes: (from, to) => tree.changes(from, to),
    diff: (from, to) => tree.diff(from, to),
    restore: (start, snapshot) => withScope(start, (own, scope) => own.restore(scope, snapshot)),
    prune,
    async close() {
      for (const each of opened.values()) await each.tree.close()
    },
  }
}

export const verifierWith =
  (config: VerifyConfig): OpenVerifier =>
  (place) =>
    createVerifier(place, config, false)

/** For a process with no host, which may block on a walk. Takes the config as it is written in the row. */
export const verifierFor =
  (config?: z.input<typeof VerifyConfig>): OpenVerifier =>
  (place) =>
    createVerifier(place, VerifyConfig.parse(config), true)
