import { t } from '../locale/index.ts'
import { show } from '../state/navigation.ts'
import { ask } from '../state/session.ts'
import { useAnswer } from '../state/views.ts'
import { SubPage } from '../ui/layout.tsx'
import { Markdown } from '../ui/markdown.tsx'
import { Loaded } from '../ui/notice.tsx'

export function HandoffPage({ id }: { id: string }) {
  return (
    <SubPage title={t('handoff')} onBack={() => show({ name: 'run', id })}>
      <Loaded remote={useAnswer(() => ask('handoff', { id }))}>
        {({ markdown, path }) => (
          <>
            <Markdown text={markdown} />
            <p class="ll-muted">{t('savedAt', { path })}</p>
          </>
        )}
      </Loaded>
    </SubPage>
  )
}
