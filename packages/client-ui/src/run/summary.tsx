import type { RunView } from 'longloop/console'
import { isDriven } from 'longloop/run/states'
import { dotted, formatMoment, t } from '../locale/index.ts'
import { detailOf } from '../locale/journal.ts'
import { Badge } from '../ui/layout.tsx'
import { Notice } from '../ui/notice.tsx'
import { isStalling, needsPerson, statusOf, TRUST } from './status.ts'

function Worth({ run: { trust, state, verdict } }: { run: RunView }) {
  if (trust === 'unproven') return null
  const count = state === 'done' ? verdict.risks.length : 0
  return (
    <Notice {...TRUST[trust]} title={t(`trust.${trust}`)}>
      <span>{t(`trust.${trust}.why`)}</span>
      {count > 0 && <strong>{t('risks.below', { count })}</strong>}
    </Notice>
  )
}

/** What a person back from lunch reads first. */
export function Summary({ run }: { run: RunView }) {
  const status = statusOf(run)
  const why = needsPerson(run) || run.state === 'done' ? undefined : detailOf(run)
  const when = dotted(
    run.round > 0 && t('round', { number: run.round }),
    !isDriven(run.state) && formatMoment(run.updatedAt),
    run.wait && t('until', { at: formatMoment(run.wait.deadline) }),
  )
  return (
    <section class="ll-stack" aria-label={t('status')}>
      <div class="ll-row ll-wrap">
        <Badge {...status}>{status.label}</Badge>
        <span class="ll-muted ll-when">{when}</span>
        <span class="ll-muted ll-code">{run.id}</span>
      </div>
      <h3 class="ll-objective">{run.objective}</h3>
      {why && <p class="ll-muted ll-prose">{why}</p>}
      <Worth run={run} />
      {isStalling(run) && (
        <Notice tone="warn" title={t('stalling', { count: run.stall })}>
          {t('stalling.why')}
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
