import type { RunView } from 'longloop/console'
import type { Moment } from 'longloop/run'
import { dotted, formatMoment, t } from '../locale/index.ts'
import { tell } from '../locale/journal.ts'
import { Button } from '../ui/button.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Section } from '../ui/layout.tsx'

const AUTHORS = { longloop: 'loop', model: 'model', person: 'person' } satisfies Record<string, IconName>

function MomentRow({ moment }: { moment: Moment }) {
  const { at, by, kind } = moment
  // These announce the next round, and are recorded under the last.
  const round = kind === 'round' || kind === 'hold' ? 0 : moment.round
  const { line, quote } = tell(moment)
  return (
    <li class="ll-row ll-top">
      <Icon name={AUTHORS[by]} tone="plain" />
      <div class="ll-grow">
        <p class="ll-prose">{line}</p>
        {quote && <blockquote>{quote}</blockquote>}
        <p class="ll-muted">
          {dotted(t(`by.${by}`), round > 0 && t('round', { number: round }), formatMoment(at))}
        </p>
      </div>
    </li>
  )
}

export function Decisions({ moments, onMore }: { moments: RunView['moments']; onMore: () => void }) {
  return (
    <Section title={t('decisions')} aside={t('newestFirst')}>
      <ol class="ll-stream">
        {moments.items.map((moment) => (
          <MomentRow key={moment.seq} moment={moment} />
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
