import type { RunView } from 'longloop/console'
import { listOf } from 'longloop/util/text'
import { t } from '../locale/index.ts'
import { show } from '../state/navigation.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import { Badge, Section } from '../ui/layout.tsx'
import { Restore } from './restore.tsx'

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
