import type { Metrics, Reason } from 'longloop/run'
import { DIMENSIONS } from 'longloop/run/budget'
import { formatCount } from 'longloop/util/text'
import { t } from '../locale/index.ts'
import { Facts, Fold } from '../ui/layout.tsx'

type Row = [name: string, value: string | number | undefined]

const SHARES = ['refusedClaims', 'verificationCoverage', 'contractQuality', 'toolErrors'] as const
const COUNTS = ['deadEnds', 'unknownOutcomes', 'interventions'] as const

const formatCost = (cost?: number) => (cost === undefined ? undefined : DIMENSIONS.cost.format(cost))

const rowsOf = (metrics: Metrics): Row[] => [
  ...SHARES.map((name): Row => [t(`metrics.${name}`), `${metrics[name].count} / ${metrics[name].of}`]),
  ...COUNTS.map((name): Row => [t(`metrics.${name}`), metrics[name]]),
  [t('metrics.firstWrongTurn'), metrics.firstWrongTurn?.median],
  [t('metrics.costPerSuccess'), formatCost(metrics.perSuccess?.cost)],
  [t('metrics.sinceProgress'), formatCount(metrics.sinceProgress.tokens)],
  [t('metrics.costSinceProgress'), formatCost(metrics.sinceProgress.cost)],
  ...metrics.stalls.map((rounds, count): Row => [t('metrics.stall', { count }), rounds]),
  ...Object.entries(metrics.stopReasons).map(([reason, runs]): Row => [
    t('metrics.stopReason', { reason: t(`reason.${reason as Reason}`) }),
    runs,
  ]),
]

export function MetricsPanel({ metrics }: { metrics: Metrics }) {
  const { completion, rounds, perSuccess } = metrics
  const figures: Row[] = [
    [t('metrics.completion'), completion.of > 0 ? `${completion.count} / ${completion.of}` : undefined],
    [t('metrics.rounds'), rounds?.median],
    [t('metrics.perSuccess'), perSuccess && formatCount(perSuccess.tokens)],
  ]
  return (
    <div class="ll-stack ll-loose ll-metrics">
      <dl class="ll-figures">
        {figures.map(([name, value]) => (
          <div key={name}>
            <dt class="ll-muted">{name}</dt>
            <dd>{value ?? '–'}</dd>
          </div>
        ))}
      </dl>
      <Fold summary={t('metrics.more')}>
        <Facts rows={rowsOf(metrics)} />
        <strong>{t('metrics.unmeasured')}</strong>
        <p class="ll-muted ll-prose">{metrics.unmeasured.join('\n')}</p>
      </Fold>
    </div>
  )
}
