import type { Headline, HistoryView } from 'longloop/console'
import { dotted, formatMoment, t } from '../locale/index.ts'
import { formatProven, statusOf } from '../run/status.ts'
import { glance } from '../state/glance.ts'
import { show } from '../state/navigation.ts'
import { useView } from '../state/views.ts'
import { Icon } from '../ui/icon.tsx'
import { Section } from '../ui/layout.tsx'
import { Empty, Loaded, Notice } from '../ui/notice.tsx'
import { MetricsPanel } from './metrics.tsx'

function RunRow({ run }: { run: Headline }) {
  const { icon, tone, label } = statusOf(run)
  return (
    <button type="button" class="ll-link ll-row ll-top" onClick={() => show({ name: 'run', id: run.id })}>
      <Icon name={icon} tone={tone} />
      <span class="ll-stack ll-tight ll-grow">
        <span>{run.objective}</span>
        <span class="ll-muted">{dotted(label, formatProven(run), formatMoment(run.createdAt))}</span>
      </span>
      <Icon name="next" tone="plain" />
    </button>
  )
}

function Runs({ runs, metrics }: HistoryView) {
  const current = glance.value.view?.run
  if (runs.total === 0) return <Empty title={t('history.empty')} hint={t('history.hint')} />
  return (
    <>
      <MetricsPanel metrics={metrics} />
      <Section title={t('history.runs')} aside={runs.total}>
        <ul class="ll-list">
          {runs.items.map((run) => (
            <li key={run.id}>
              <RunRow run={run.id === current?.id ? current : run} />
            </li>
          ))}
        </ul>
      </Section>
    </>
  )
}

export const HistoryTab = () => (
  <Loaded remote={useView('history', {})}>
    {(view) => (
      <>
        {view.damaged.map((id) => (
          <Notice key={id} tone="warn">
            {t('history.damaged', { id })}
          </Notice>
        ))}
        <Runs {...view} />
      </>
    )}
  </Loaded>
)
