import { useSignal } from '@preact/signals'
import type { Glance, RunView } from 'longloop/console'
import { isFinal } from 'longloop/run/states'
import { t } from '../locale/index.ts'
import { glance } from '../state/glance.ts'
import { page, show } from '../state/navigation.ts'
import { useView } from '../state/views.ts'
import { Button } from '../ui/button.tsx'
import { Empty, Loaded, Notice } from '../ui/notice.tsx'
import { Actions } from './actions.tsx'
import { Attention } from './attention.tsx'
import { Budget } from './budget.tsx'
import { Changes } from './changes.tsx'
import { Chart } from './chart.tsx'
import { Contract } from './contract.tsx'
import { Criteria } from './criteria.tsx'
import { Decisions } from './decisions.tsx'
import { DiffPage } from './diff.tsx'
import { HandoffPage } from './handoff.tsx'
import { Plan } from './plan.tsx'
import { Preflight } from './preflight.tsx'
import { StartPage } from './start.tsx'
import { Steering } from './steering.tsx'
import { Summary } from './summary.tsx'

type ShowMore = (list: 'moments' | 'rounds') => void

function Progress({ run, showMore }: { run: RunView; showMore: ShowMore }) {
  return (
    <>
      <Budget run={run} />
      {run.chart.some(({ tokens }) => tokens) && (
        <Chart points={run.chart} totalTests={run.verdict.tests.total} />
      )}
      {run.plan.length > 0 && <Plan tasks={run.plan} />}
      {(!isFinal(run.state) || run.pins.length > 0) && <Steering run={run} />}
      {run.moments.total > 0 && <Decisions moments={run.moments} onMore={() => showMore('moments')} />}
      <Changes run={run} onMore={() => showMore('rounds')} />
    </>
  )
}

function RunPage({ id }: { id: string }) {
  const shown = useSignal({ moments: 10, rounds: 5 })
  const showMore: ShowMore = (list) =>
    void (shown.value = {
      ...shown.value,
      [list]: Math.min(shown.value[list] * 4, list === 'rounds' ? 1000 : 100_000),
    })
  const { view, error } = useView('run', { id, ...shown.value })
  // The glance already reports what both polls run into.
  return (
    <Loaded remote={{ view, error: view && glance.value.error ? undefined : error }}>
      {(run) => (
        <>
          <Summary run={run} />
          <Attention run={run} />
          <Actions run={run} />
          <Criteria run={run} />
          {run.preflight ? (
            <Preflight run={run} {...run.preflight} />
          ) : (
            <Progress run={run} showMore={showMore} />
          )}
          <Contract run={run} />
        </>
      )}
    </Loaded>
  )
}

function CurrentPage({ view }: { view: Glance }) {
  const shown = page.value
  const isStarting = shown.name === 'start' || (shown.name === 'run' && view.attempt?.status === 'preflight')
  const id = isStarting ? undefined : (shown.id ?? view.run?.id)
  if (id === undefined) {
    if (!view.canWork) return <Empty title={t('start.needsPreset')} hint={t('start.needsPresetHint')} />
    const objective = shown.name === 'start' ? shown.objective : undefined
    return <StartPage key={objective} view={view} objective={objective} />
  }
  return (
    <>
      {shown.name === 'handoff' && <HandoffPage key={id} id={id} />}
      {shown.name === 'diff' && <DiffPage key={JSON.stringify(shown)} {...shown} />}
      {/* Only hidden under those, so that a half-written answer outlasts a look at the diff. */}
      <div class="ll-stack ll-loose" hidden={shown.name !== 'run'}>
        {id !== view.run?.id && (
          <Notice tone="plain" title={t('history.past')}>
            <div>
              <Button onClick={() => show({ name: 'run' })}>{t('history.current')}</Button>
            </div>
          </Notice>
        )}
        <RunPage key={id} id={id} />
      </div>
    </>
  )
}

export const RunTab = () => <Loaded remote={glance.value}>{(view) => <CurrentPage view={view} />}</Loaded>
