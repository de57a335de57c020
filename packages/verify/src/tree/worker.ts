import { parentPort, workerData } from 'node:worker_threads'
import { type Failure, failureOf } from 'longloop/util'
import type { TreeLimits } from './config.ts'
import { type Operations, operationsOn } from './operations.ts'
import type { Place } from './types.ts'

export interface Call {
  id: number
  name: keyof Operations
  args: unknown[]
}
export type Answer = { id: number } & ({ value: unknown } | { failure: Failure })

const { place, limits } = workerData as { place: Place; limits: TreeLimits }
const operations = operationsOn(place, limits)

async function answer({ id, name, args }: Call): Promise<Answer> {
  try {
    return { id, value: await Reflect.apply(operations[name], undefined, args) }
  } catch (error) {
    return { id, failure: failureOf(error) }
  }
}

parentPort?.on('message', (call: Call) => void answer(call).then((reply) => parentPort?.postMessage(reply)))
