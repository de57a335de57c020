import type { SnapshotRef } from 'longloop/schema'
import { t } from '../locale/index.ts'
import { show } from '../state/navigation.ts'
import { ask } from '../state/session.ts'
import { useAnswer } from '../state/views.ts'
import { SubPage } from '../ui/layout.tsx'
import { Loaded } from '../ui/notice.tsx'
import { Patch } from '../ui/patch.tsx'
import { Restore } from './restore.tsx'

const PATHS_SHOWN = 100

export function DiffPage({ id, snapshot }: { id: string; snapshot?: SnapshotRef }) {
  const diff = useAnswer(() => ask('diff', { id, snapshot }))
  const title = snapshot === undefined ? t('changes.all') : t('round', { number: snapshot })
  return (
    <SubPage title={title} onBack={() => show({ name: 'run', id })}>
      <Restore
        id={id}
        snapshot={snapshot ?? 0}
        label={t(snapshot === undefined ? 'restore.start' : 'restore.round')}
      />
      <Loaded remote={diff}>
        {({ changes, patch }) => (
          <>
            {changes.length === 0 && <p class="ll-muted">{t('changes.none')}</p>}
            <ul class="ll-stack ll-tight">
              {changes.slice(0, PATHS_SHOWN).map(({ path, kind }) => (
                <li key={path} class="ll-row">
                  <code class="ll-grow">{path}</code>
                  <span class="ll-muted">{t(`changes.${kind}`)}</span>
                </li>
              ))}
            </ul>
            {changes.length > PATHS_SHOWN && (
              <p class="ll-muted">{t('andMore', { count: changes.length - PATHS_SHOWN })}</p>
            )}
            {patch && <Patch text={patch} />}
          </>
        )}
      </Loaded>
    </SubPage>
  )
}
