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
import { openTree } from './tree/index.ts'
import type { GateContext, OpenVerifier, Terms, Verifier } from './verifier.ts'

function createVerifier(equipment: Equipment): Verifier {
  const { tree } = equipment
  const pinsOf = ({ pins }: Preflight) => getRecord<Pins>(tree, pins)
  const scopeOf = async (start: Preflight) => (await pinsOf(start)).scope
  const gateFor = async (terms: Terms, context: GateContext) =>
    openGate(equipment, await pinsOf(terms.preflight), terms.contract, context)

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
    digest: async (start) => tree.digest(await scopeOf(start)),
    observe: async (start) => tree.snapshot(await scopeOf(start)),
    changes: (from, to) => tree.changes(from, to),
    diff: (from, to) => tree.diff(from, to),
    restore: async (start, snapshot) => tree.restore(await scopeOf(start), snapshot),
    prune,
    close: () => tree.close(),
  }
}

export const verifierWith =
  (config: VerifyConfig): OpenVerifier =>
  (place) => {
    const tree = openTree(place, { config: config.tree })
    return createVerifier({ tree, config, room: openRoom(tree, config.room) })
  }

/** Takes the config as it is written in the row. */
export const verifierFor = (config?: z.input<typeof VerifyConfig>) => verifierWith(VerifyConfig.parse(config))
