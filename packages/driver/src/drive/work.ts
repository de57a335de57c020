import { createHash, hash } from 'node:crypto'
import { createReadStream, realpathSync, statSync } from 'node:fs'
import { resolve } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { refusals } from '@longloop/prompt/text/replies'
import type { Work } from 'longloop'
import { isWithin } from 'longloop/paths'
import { LongLoopError } from 'longloop/util'
import { writeHandoff } from '../records/stop.ts'
import type { Drive } from './drive.ts'

/** `pointer` may name a line or a range, as in `src/a.ts:10-20`. */
async function hashFile(workspace: string, pointer: string): Promise<string> {
  const path = resolve(workspace, pointer.replace(/(:\d+(-\d+)?)+$/, ''))
  if (!statSync(path, { throwIfNoEntry: false })?.isFile() || !isWithin(workspace, realpathSync(path)))
    throw new LongLoopError('bad-input', refusals.missingFile(pointer))
  const digest = createHash('sha256')
  await pipeline(createReadStream(path), digest)
  return digest.digest('hex')
}

export function workOn(drive: Drive, role: Work['role']): Work {
  const { run, journal, gate } = drive
  return {
    run,
    role,
    plan: (tasks) => journal.append({ type: 'planned', tasks }),
    note: (note) => journal.append({ type: 'noted', note }),
    claim: (summary, evidenceIds) => journal.append({ type: 'claimed', summary, evidenceIds }),
    block: (blocker) => journal.append({ type: 'blocker-reported', blocker }),
    async addEvidence(given) {
      const digest =
        given.kind === 'file' ? await hashFile(run.workspace, given.pointer) : hash('sha256', given.pointer)
      await gate.observe()
      const evidence = { ...given, id: `E${run.evidence.length + 1}`, hash: digest, tree: run.tree }
      journal.append({ type: 'evidenced', evidence })
      return evidence
    },
    async verify(only, signal) {
      await gate.observe()
      return gate.verify({ trigger: 'tool', evaluate: only === undefined, only }, drive.gateContext(signal))
    },
    async handOff(report) {
      journal.append({ type: 'reported', report })
      await gate.observe()
      return (await writeHandoff(run, gate.verifier, run.tree)).path
    },
  }
}
