import { formatShare, formatSpend, type Metrics, type Spread } from 'longloop/run'
import { columns, paragraphs, section } from './columns.ts'

const formatSpread = (spread: Spread | undefined) =>
  spread && `median ${spread.median}, at most ${spread.max}`

const tally = (counts: [string | number, number][]) =>
  counts.map(([name, count]) => `${name}: ${count}`).join(', ')

export function metricsText(metrics: Metrics): string {
  if (metrics.runs === 0) return ''
  const figures = {
    Runs: String(metrics.runs),
    'Done, of those that ended': formatShare(metrics.completion),
    'Rounds to done': formatSpread(metrics.rounds),
    'Stop reasons': tally(Object.entries(metrics.stopReasons)),
    'Claims refused': formatShare(metrics.refusedClaims),
    'Required criteria decided by a check': formatShare(metrics.verificationCoverage),
    'Contracts fully checked and red at the start': formatShare(metrics.contractQuality),
    'Rounds by stall count': tally([...metrics.stalls.entries()]),
    'Round of the first wrong turn caught': formatSpread(metrics.firstWrongTurn),
    'Dead ends': String(metrics.deadEnds),
    'Rounds with an unknown outcome': String(metrics.unknownOutcomes),
    Interventions: String(metrics.interventions),
    'Tool errors': formatShare(metrics.toolErrors),
    'Spent for each done Run': metrics.perSuccess && formatSpend(metrics.perSuccess),
    'Spent since the last progress': formatSpend(metrics.sinceProgress),
  }
  return paragraphs(
    columns(Object.entries(figures).map(([name, figure]) => [name, figure || 'none'])),
    section('The journal cannot show', metrics.unmeasured),
  )
}
