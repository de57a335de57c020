import type { Contract } from 'longloop/schema'
import type { VerifyConfig } from '../config.ts'
import { Layout } from '../paths.ts'
import type { Pins } from '../pins.ts'
import type { Inside, Room } from '../room/index.ts'
import type { Dependencies, Tree } from '../tree/index.ts'
import type { GateContext } from '../verifier.ts'
import { Results } from './results.ts'

export interface Equipment {
  tree: Tree
  room: Room
  config: VerifyConfig
}

/** All that one pass of the gate works with. */
export interface Gate extends Equipment {
  contract: Contract
  pins: Pins
  layout: Layout
  /** As they are now. */
  dependencies: Dependencies
  results: Results
  context: GateContext
}

export async function openGate(
  equipment: Equipment,
  pins: Pins,
  contract: Contract,
  context: GateContext,
): Promise<Gate> {
  const { tree } = equipment
  const dependencies = await tree.dependencies(pins.scope)
  const results = new Results(tree.place.store, pins.nonce)
  return { ...equipment, pins, contract, context, dependencies, results, layout: new Layout(pins.base) }
}

export function visit<Result>(gate: Gate, snapshot: string, work: (inside: Inside) => Promise<Result>) {
  const { pins, dependencies } = gate
  const { expose, env, network } = gate.contract
  const { sandbox, signal } = gate.context
  const trusted = snapshot === pins.start && dependencies.digest === pins.dependencies
  const held = { scope: pins.scope, snapshot, dependencies, trusted }
  return gate.room.visit({ ...held, expose, env, network, sandbox, signal }, work)
}
