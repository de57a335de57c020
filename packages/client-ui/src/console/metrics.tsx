import type { Metrics, Reason, Share, Spend, Spread } from 'longloop/run'
import { DIMENSIONS } from 'longloop/run/budget'
import { formatCount } from 'longloop/util/text'
import { dotted, t } from '../locale/index.ts'
import { translate } from '../locale/journal.ts'
import { Facts, Fold } from '../ui/layout.tsx'

const NOTHING = '–'

const share = ({ count, of }: Share) => `${count} / ${of}${of ? ` (${Math.round((100 * count) / of)}%)` : ''}`
const spread = (value?: Spread) => value && t('metrics.spread', { ...value })
const tally = (counts: [string, number][]) => counts.map((pair) => pair.join(': ')).join('\n')
const spend = (value?: Spend) =>
  value &&
  dotted(
    t('metrics.tokens', { count: formatCount(value.tokens) }),
    value.cost !== undefined && t('metrics.cost', { cost: DIMENSIONS.cost.format(value.cost) }),
  )

/** Every metric, in the order of `/run metrics`. */
function figuresOf(metrics: Metrics): Record<Exclude<keyof Metrics, 'unmeasured'>, string | undefined> {
  const stops = Object.entries(metrics.stopReasons) as [Reason, number][]
  return {
    runs: String(metrics.runs),
    completion: share(metrics.completion),
    rounds: spread(metrics.rounds),
    stopReasons: tally(stops.map(([reason, runs]) => [t(`reason.${reason}`), runs])),
    refusedClaims: share(metrics.refusedClaims),
    verificationCoverage: share(metrics.verificationCoverage),
    contractQuality: share(metrics.contractQuality),
    stalls: tally(metrics.stalls.map((rounds, count) => [t('metrics.atStall', { count }), rounds])),
    firstWrongTurn: spread(metrics.firstWrongTurn),
    deadEnds: String(metrics.deadEnds),
    unknownOutcomes: String(metrics.unknownOutcomes),
    interventions: String(metrics.interventions),
    toolErrors: share(metrics.toolErrors),
    perSuccess: spend(metrics.perSuccess),
    sinceProgress: spend(metrics.sinceProgress),
  }
}

export function MetricsPanel({ metrics }: { metrics: Metrics }) {
  const { completion, rounds, perSuccess } = metrics
  const headlines = [
    [t('metrics.completed'), completion.of > 0 ? `${completion.count} / ${completion.of}` : undefined],
    [t('metrics.medianRounds'), rounds?.median],
    [t('metrics.tokensPerSuccess'), perSuccess && formatCount(perSuccess.tokens)],
  ]
  const figures = figuresOf(metrics)
  const names = Object.keys(figures) as (keyof typeof figures)[]
  return (
    <div class="ll-stack ll-loose ll-metrics">
      <dl class="ll-figures">
        {headlines.map(([name, value]) => (
          <div key={name}>
            <dt class="ll-muted">{name}</dt>
            <dd>{value ?? NOTHING}</dd>
          </div>
        ))}
      </dl>
      <Fold summary={t('metrics.more')}>
        <Facts rows={names.map((name) => [t(`metrics.${name}`), figures[name] || NOTHING])} />
        <strong>{t('metrics.unmeasured')}</strong>
        <p class="ll-muted ll-prose">{metrics.unmeasured.map(translate).join('\n')}</p>
      </Fold>
    </div>
  )
}
