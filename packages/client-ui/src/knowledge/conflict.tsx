import { t } from '../locale/index.ts'
import { Button } from '../ui/button.tsx'
import { Output } from '../ui/layout.tsx'
import { Notice } from '../ui/notice.tsx'

/** Shows the disk's version beside the person's own. Saving is refused until they have chosen to replace it. */
export function Conflict({ onDisk, onSeen }: { onDisk?: string; onSeen?: () => unknown }) {
  if (onDisk === undefined) return <Notice tone="warn" title={t('conflict.gone')} />
  return (
    <Notice tone="warn" title={t('conflict')}>
      <Output label={t('conflict.onDisk')}>{onDisk}</Output>
      <span>{t('conflict.hint')}</span>
      <div>
        <Button onClick={onSeen}>{t('conflict.seen')}</Button>
      </div>
    </Notice>
  )
}
