import type { Change } from 'longloop'
import type { Digest } from 'longloop/schema'
import { clip } from 'longloop/util'
import { readText } from '../project.ts'
import { findStubs, mayHoldStubs } from '../stubs/index.ts'
import { failure, MAX_FINDINGS } from './finding.ts'
import type { Gate } from './gate.ts'

export async function stubFindings(gate: Gate, snapshot: Digest, changes: Change[]) {
  const mode = gate.contract.gates.stubs
  const files = []
  for (const { path } of mode === 'off' ? [] : changes.filter((change) => mayHoldStubs(change.path))) {
    const before = await readText(gate.tree, gate.pins.start, path)
    files.push({ path, before, after: await readText(gate.tree, snapshot, path) })
  }
  const { stubs, todos } = findStubs(files)
  const findings = stubs.slice(0, MAX_FINDINGS).map(({ path, line, text }) => ({
    ...failure(
      'stubs',
      `${path}:${line}`,
      `${path}:${line} is left unimplemented: ${clip(text.trim(), 120)}. If that is deliberate, give it a message that says why.`,
    ),
    enforced: mode === 'enforce',
  }))
  return { findings, todos }
}
