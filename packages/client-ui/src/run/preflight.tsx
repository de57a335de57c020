import type { RunView } from 'longloop/console'
import { DIMENSIONS } from 'longloop/run/budget'
import { listOf } from 'longloop/util/text'
import { t } from '../locale/index.ts'
import { useAction } from '../state/action.ts'
import { amend } from '../state/intents.ts'
import { Button } from '../ui/button.tsx'
import { Badge, Facts, Section } from '../ui/layout.tsx'
import { Problem } from '../ui/notice.tsx'
import { formatIsolation } from './contract.tsx'

const formatLimits = ({ gauges }: RunView) =>
  gauges.map(({ name, limit }) => `${t(`budget.${name}`)} ${DIMENSIONS[name].format(limit)}`).join('\n')

export function Preflight({
  run,
  judge,
  failing,
  notes,
}: { run: RunView } & NonNullable<RunView['preflight']>) {
  const action = useAction()
  const excuse = (test: string) => action.attempt(() => amend(run.id, { kind: 'excuse', test }))
  return (
    <Section title={t('preflight')}>
      <Facts
        rows={[
          [t('preflight.judge'), listOf(judge.paths, 5, judge.files)],
          [t('budget'), formatLimits(run)],
          [t('contract.isolation'), formatIsolation(run)],
        ]}
      />
      {notes.map((note) => (
        <p key={note} class="ll-muted ll-prose">
          {note}
        </p>
      ))}
      {failing.total > 0 && <p class="ll-muted">{t('preflight.failing', { count: failing.total })}</p>}
      <ul class="ll-list">
        {failing.items.map(({ test, flaky }) => (
          <li key={test} class="ll-row">
            <span class="ll-grow">{test}</span>
            {flaky && <Badge tone="warn">{t('preflight.flaky')}</Badge>}
            <Button inactive={action.busy} onClick={() => excuse(test)}>
              {t('amend.excuse')}
            </Button>
          </li>
        ))}
      </ul>
      <Problem error={action.error} />
    </Section>
  )
}
