import { createHmac, randomBytes } from 'node:crypto'
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { buffer } from 'node:stream/consumers'
import { z } from 'zod'
import { RUNNER_NAMES } from '../census.ts'
import { streamFile } from '../stream-file.ts'
import type { Tally } from '../tally.ts'

// Before it loads any code under test, a runner's process takes one key and wipes it from the file. It signs its
// report with that key. So every wiped key is owed a report, and code that runs later can neither write that
// report nor put the key back.

export const KEYS = { count: 32_768, bytes: 16 }

const Line = z.union([
  z.object({
    file: z.string(),
    suite: z.array(z.string()),
    name: z.string(),
    outcome: z.enum(['passed', 'failed', 'skipped', 'error']),
    by: z.string().optional(),
    definedIn: z.string().optional(),
  }),
  z.object({ runner: z.enum(RUNNER_NAMES) }),
  z.object({ gap: z.string() }),
])
export type Line = z.infer<typeof Line>

const UNFINISHED =
  'The test runner ended before it finished its report: the code under test ended or crashed its process, or the report was replaced.'

export async function issueKeys(folder: string): Promise<Buffer> {
  const keys = randomBytes(KEYS.count * KEYS.bytes)
  await mkdir(join(folder, 'reports'))
  await writeFile(join(folder, 'keys'), keys)
  return keys
}

export async function readSealedReports(folder: string, issued: Buffer, tally: Tally): Promise<void> {
  const left = await streamFile(join(folder, 'keys'), issued.length).then(buffer, () => undefined)
  if (left?.length !== issued.length) return tally.gap(UNFINISHED)
  for (let slot = 0; slot < KEYS.count; slot++) {
    const [start, end] = [slot * KEYS.bytes, (slot + 1) * KEYS.bytes]
    if (issued.compare(left, start, end, start, end) === 0) continue
    const path = join(folder, 'reports', String(slot))
    const { lines, sealed } = await readReport(path, issued.subarray(start, end))
    if (!sealed) tally.gap(UNFINISHED)
    for (const line of lines) {
      if ('runner' in line) tally.ran(line.runner)
      else if (sealed && 'gap' in line) tally.gap(line.gap)
      else if (sealed && 'outcome' in line) tally.add(line)
    }
  }
}

async function readReport(path: string, key: Buffer): Promise<{ lines: Line[]; sealed: boolean }> {
  const signature = createHmac('sha256', key)
  const lines: Line[] = []
  try {
    for await (const text of createInterface({ input: await streamFile(path) })) {
      if (!text.startsWith('{')) return { lines, sealed: text === signature.digest('hex') }
      signature.update(`${text}\n`)
      lines.push(Line.parse(JSON.parse(text)))
    }
  } catch {
    // A missing or damaged report is an unsealed one.
  }
  return { lines, sealed: false }
}
