import type { ComponentChildren } from 'preact'
import { useErrorBoundary } from 'preact/hooks'
import { t } from '../locale/index.ts'
import { Button } from './button.tsx'
import { Notice } from './notice.tsx'

export function Boundary({ children }: { children: ComponentChildren }) {
  const [error, retry] = useErrorBoundary((cause) => console.error('LongLoop could not draw a view.', cause))
  if (!error) return <>{children}</>
  return (
    <Notice tone="bad" title={t('crashed')}>
      <div>
        <Button onClick={retry}>{t('retry')}</Button>
      </div>
    </Notice>
  )
}
