import type { RunView } from 'longloop/console'
import { formatMoment, t } from '../locale/index.ts'
import { Button } from '../ui/button.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Section } from '../ui/layout.tsx'

const AUTHORS = { longloop: 'loop', model: 'model', person: 'person' } satisfies Record<string, IconName>

export function Decisions({ moments, onMore }: { moments: RunView['moments']; onMore: () => void }) {
  return (
    <Section title={t('decisions')} aside={t('newestFirst')}>
      <ol class="ll-stream">
        {moments.items.map(({ seq, at, round, by, text }) => (
          <li key={seq} class="ll-row ll-top">
            <Icon name={AUTHORS[by]} tone="plain" />
            <div class="ll-grow">
              <p class="ll-prose">{text}</p>
              <p class="ll-muted">
                {[t(`by.${by}`), round > 0 && t('round', { number: round }), formatMoment(at)]
                  .filter(Boolean)
                  .join(' · ')}
              </p>
            </div>
          </li>
        ))}
      </ol>
      {moments.items.length < moments.total && (
        <div>
          <Button onClick={onMore}>{t('showEarlier')}</Button>
        </div>
      )}
    </Section>
  )
}
