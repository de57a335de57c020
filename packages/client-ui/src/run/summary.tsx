import type { RunView } from 'longloop/console'
import { t } from '../locale/index.ts'
import { detailOf } from '../locale/journal.ts'
import { Badge } from '../ui/layout.tsx'
import { Notice } from '../ui/notice.tsx'
import { needsPerson, statusOf, TRUST } from './status.ts'

/** What a person back from lunch reads first. */
export function Summary({ run }: { run: RunView }) {
  const status = statusOf(run)
  const why = needsPerson(run) || run.state === 'done' ? undefined : detailOf(run)
  return (
    <section class="ll-stack" aria-label={t('status')}>
      <div class="ll-row ll-wrap">
        <Badge {...status}>{status.label}</Badge>
        <span class="ll-grow ll-muted">{run.round > 0 && t('round', { number: run.round })}</span>
        <span class="ll-muted ll-code">{run.id}</span>
      </div>
      <h3 class="ll-objective">{run.objective}</h3>
      {why && <p class="ll-muted ll-prose">{why}</p>}
      {run.trust !== 'unproven' && (
        <Notice {...TRUST[run.trust]} title={t(`trust.${run.trust}`)}>
          {t(`trust.${run.trust}.why`)}
        </Notice>
      )}
      {run.draft && <p class="ll-muted">{t(`draft.by.${run.proposedBy}`)}</p>}
      {run.draft?.warnings.map((warning) => (
        <Notice key={warning} tone="warn">
          {warning}
        </Notice>
      ))}
    </section>
  )
}
