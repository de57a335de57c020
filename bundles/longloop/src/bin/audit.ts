import { resolve } from 'node:path'
import { paragraphs, type Reply, runOf } from '@longloop/command'
import type { Request } from '@longloop/command/grammar'
import { type Audit, auditJournal, auditLedger } from '@longloop/controller/audit'
import { plural } from 'longloop/util'
import type { TerminalScene } from './drive.ts'

const MAX_PROBLEMS = 20

function auditText({ file, replayed, comparedWith, problems }: Audit): string {
  const more = problems.length > MAX_PROBLEMS ? [`and ${problems.length - MAX_PROBLEMS} more`] : []
  if (!replayed || problems.length > 0)
    return paragraphs([`${file} is not sound.`], [...problems.slice(0, MAX_PROBLEMS), ...more])
  const { run, entries, decisions, head } = replayed
  return [
    `${file} is sound: ${run.id} is ${run.state} after ${plural(entries, 'entry', 'entries')}.`,
    `The hash chain holds, and ends in ${head}.`,
    `Replayed ${plural(decisions, 'decision')}, each as recorded.`,
    comparedWith
      ? `It agrees with ${comparedWith}.`
      : 'There is no second copy here to compare with. Anyone who can write the file can rebuild its chain.',
  ].join('\n')
}

export function audit(request: Request, scene: TerminalScene): Reply {
  const { store } = scene.runs
  const { workspace } = scene.caller
  // Finding a Run by reading it would fail on just the damage that is to be reported.
  const journal = () => {
    const id = request.id ?? store.tenancyOf(workspace)?.current ?? ''
    return store.journalPath(store.ids(workspace).includes(id) ? { workspace, id } : runOf(request, scene))
  }
  const result = request.text ? auditLedger(resolve(request.text), store) : auditJournal(journal())
  const { replayed: { run, ...counts } = {}, ...findings } = result
  const sound = result.problems.length === 0
  return {
    text: auditText(result),
    json: { sound, id: run?.id, state: run?.state, ...counts, ...findings },
    negative: !sound,
  }
}
