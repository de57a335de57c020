import { useSignal } from '@preact/signals'
import type { SnapshotRef } from 'longloop/schema'
import { t } from '../locale/index.ts'
import { useAction } from '../state/action.ts'
import { send } from '../state/intents.ts'
import { CarefulButton } from '../ui/button.tsx'
import { Notice, Problem } from '../ui/notice.tsx'

export function Restore({ id, snapshot, label }: { id: string; snapshot: SnapshotRef; label: string }) {
  const action = useAction()
  const notes = useSignal<string[]>()
  const restore = () =>
    action.attempt(async () => (notes.value = await send(id, { kind: 'restore', snapshot })))
  return (
    <>
      <div class="ll-actions">
        <CarefulButton
          question={t('restore.question')}
          yes={t('restore')}
          busy={action.busy}
          onClick={restore}
        >
          {label}
        </CarefulButton>
      </div>
      <Problem error={action.error} />
      {notes.value && (
        <Notice tone="plain" title={t('restore.done')}>
          {notes.value.join('\n')}
        </Notice>
      )}
    </>
  )
}
