import type { Digest, Preflight } from 'longloop/schema'
import { getRecord, type Pins } from './pins.ts'
import { openTree, type Place } from './tree/index.ts'

/** `Verifier.digest` for a short-lived command: it loads no gate and starts no thread. */
export async function digestOnce(place: Place, { pins }: Preflight): Promise<Digest> {
  const tree = openTree(place, { inThread: true })
  return tree.digest((await getRecord<Pins>(tree, pins)).scope)
}
