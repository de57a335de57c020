import { useSignal } from '@preact/signals'
import type { RunView } from 'longloop/console'
import type { SnapshotRef } from 'longloop/schema'
import { listOf } from 'longloop/util/text'
import { t } from '../locale/index.ts'
import { useAction } from '../state/action.ts'
import { send } from '../state/intents.ts'
import { show } from '../state/navigation.ts'
import { ask } from '../state/session.ts'
import { useAnswer } from '../state/views.ts'
import { Button, CarefulButton } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { Badge, Section, SubPage } from '../ui/layout.tsx'
import { Loaded, Notice, Problem } from '../ui/notice.tsx'
import { Patch } from '../ui/patch.tsx'

const PATHS_SHOWN = 100

function Restore({ id, snapshot, label }: { id: string; snapshot: SnapshotRef; label: string }) {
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

export function Changes({ run, onMore }: { run: RunView; onMore: () => void }) {
  const { id, rounds } = run
  const everything = (
    <Button kind="ghost" onClick={() => show({ name: 'diff', id })}>
      {t('changes.all')}
    </Button>
  )
  return (
    <Section title={t('changes')} aside={everything}>
      {rounds.total === 0 && <p class="ll-muted">{t('changes.none')}</p>}
      <ul class="ll-list">
        {rounds.items.map(({ number, changed }) => (
          <li key={number}>
            <button
              type="button"
              class="ll-link ll-row"
              onClick={() => show({ name: 'diff', id, snapshot: number })}
            >
              <span class="ll-stack ll-tight ll-grow">
                <span>{t('round', { number })}</span>
                <span class="ll-muted">{listOf(changed.paths, 3, changed.count)}</span>
              </span>
              {changed.outOfScope.length > 0 && <Badge tone="warn">{t('changes.outOfScope')}</Badge>}
              {number === run.bestRound && <Badge tone="busy">{t('changes.best')}</Badge>}
              <Icon name="next" tone="plain" />
            </button>
          </li>
        ))}
      </ul>
      {rounds.items.length < rounds.total && (
        <div>
          <Button onClick={onMore}>{t('showEarlier')}</Button>
        </div>
      )}
      {run.canUndo && <Restore id={id} snapshot="undo" label={t('restore.undo')} />}
    </Section>
  )
}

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
