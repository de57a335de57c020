import { line } from 'd3-shape'
import type { ChartPoint } from 'longloop/console'
import { formatCount } from 'longloop/util/text'
import { t } from '../locale/index.ts'
import { Section } from '../ui/layout.tsx'

/** Drawn in a 100 by 100 box that is stretched to fit. */
const SIZE = 100

interface Track {
  series: 'tests' | 'tokens' | 'context'
  top: number
  format: (value: number) => string
}

const MARGIN = 3

const centreOf = (index: number, count: number) => MARGIN + (index / (count - 1)) * (SIZE - 2 * MARGIN)

function Plot({ points, series, top, format }: Track & { points: ChartPoint[] }) {
  const known = points.flatMap(({ round, [series]: value }, index) =>
    value === undefined
      ? []
      : { round, value, x: centreOf(index, points.length), y: SIZE - (value / top) * SIZE },
  )
  const last = known.at(-1)
  if (!last || known.length < 2 || top === 0) return null
  const width = Math.min(2 * MARGIN, (SIZE / points.length) * 0.6)
  const label = t(`chart.${series}`)
  const trace = line<typeof last>(
    ({ x }) => x,
    ({ y }) => y,
  )
  return (
    <div class="ll-track" data-series={series}>
      <div class="ll-row">
        <span class="ll-muted ll-grow">{label}</span>
        <span>{format(last.value)}</span>
      </div>
      <svg
        viewBox={`0 0 ${SIZE} ${SIZE}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${label}: ${known.map(({ value }) => format(value)).join(', ')}`}
      >
        {series !== 'tokens' && <path d={trace(known) ?? ''} />}
        {known.map(({ round, value, x, y }) => {
          const title = <title>{`${t('round', { number: round })}: ${format(value)}`}</title>
          return series === 'tokens' ? (
            <rect key={round} x={x - width / 2} y={y} width={width} height={SIZE - y}>
              {title}
            </rect>
          ) : (
            <path key={round} class={known.length > 20 ? undefined : 'll-dot'} d={`M${x} ${y}h0`}>
              {title}
            </path>
          )
        })}
      </svg>
    </div>
  )
}

const MARKS = { escalation: '▲', cycle: '◆' } as const

/** A row of marks for each kind that occurred, under the rounds where it did. */
function Marks({ points, kind }: { points: ChartPoint[]; kind: keyof typeof MARKS }) {
  const rounds = points.filter((point) => point[kind]).map(({ round }) => round)
  if (rounds.length === 0) return null
  return (
    <div
      class="ll-track"
      data-series={kind}
      role="img"
      aria-label={`${t(`chart.${kind}`)}: ${rounds.join(', ')}`}
    >
      <span class="ll-muted">{t(`chart.${kind}`)}</span>
      <div class="ll-marks">
        {points.map(
          (point, index) =>
            point[kind] && <i style={{ left: `${centreOf(index, points.length)}%` }}>{MARKS[kind]}</i>,
        )}
      </div>
    </div>
  )
}

export function Chart({ points, totalTests }: { points: ChartPoint[]; totalTests: number }) {
  const peak = (series: Track['series']) => Math.max(...points.map((point) => point[series] ?? 0))
  const tracks: Track[] = [
    {
      series: 'tests',
      top: Math.max(totalTests, peak('tests')),
      format: (count) => `${count} / ${totalTests}`,
    },
    { series: 'tokens', top: peak('tokens'), format: formatCount },
    {
      series: 'context',
      top: Math.max(1, peak('context')),
      format: (share) => `${Math.round(share * 100)}%`,
    },
  ]
  return (
    <Section title={t('chart')}>
      {tracks.map((track) => (
        <Plot key={track.series} points={points} {...track} />
      ))}
      <Marks points={points} kind="escalation" />
      <Marks points={points} kind="cycle" />
      <div class="ll-row ll-muted">
        <span class="ll-grow">{t('preflight')}</span>
        <span>{t('round', { number: points.at(-1)?.round ?? 0 })}</span>
      </div>
    </Section>
  )
}
