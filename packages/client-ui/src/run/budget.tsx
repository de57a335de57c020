import { useSignal } from '@preact/signals'
import type { RunView } from 'longloop/console'
import type { Gauge } from 'longloop/run'
import { DIMENSIONS } from 'longloop/run/budget'
import { isFinal } from 'longloop/run/states'
import type { BudgetInput, Dimension } from 'longloop/schema'
import { formatCount } from 'longloop/util/text'
import { formatUse, t } from '../locale/index.ts'
import { useGauges } from '../state/gauges.ts'
import { amend } from '../state/intents.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form, type Values } from '../ui/form.tsx'
import { Section } from '../ui/layout.tsx'

const NEARLY_SPENT = 0.8
const EXAMPLES: Partial<Record<Dimension, string>> = { rounds: '40', time: '4h', tokens: '5M' }

/** The limits that were filled in, as they were typed. */
export const budgetFrom = (values: Values): BudgetInput =>
  Object.fromEntries(Object.keys(DIMENSIONS).map((name) => [name, values(name).trim() || undefined]))

export function BudgetFields(props: { names: Dimension[]; gauges?: Gauge[]; required?: boolean }) {
  const { names, gauges, required } = props
  const hint = (name: Dimension) => {
    const limit = gauges?.find((gauge) => gauge.name === name)?.limit
    return limit === undefined ? EXAMPLES[name] : t('budget.now', { limit: DIMENSIONS[name].format(limit) })
  }
  return (
    <div class="ll-columns">
      {names.map((name) => (
        <Field
          key={name}
          name={name}
          label={t(`budget.${name}`)}
          placeholder={hint(name)}
          required={required}
        />
      ))}
    </div>
  )
}

function Meter({ gauge }: { gauge: Gauge }) {
  const share = Math.min(1, gauge.used / gauge.limit)
  const label = t(`budget.${gauge.name}`)
  return (
    <div class="ll-gauge">
      <span class="ll-muted">{label}</span>
      <div
        class="ll-meter"
        data-tone={share >= NEARLY_SPENT ? 'warn' : 'busy'}
        role="meter"
        aria-label={label}
        aria-valuenow={Math.round(share * 100)}
        aria-valuetext={formatUse(gauge)}
      >
        <i style={{ width: `${share * 100}%` }} />
      </div>
      <span>{formatUse(gauge)}</span>
    </div>
  )
}

export function Budget({ run }: { run: RunView }) {
  const gauges = useGauges(run)
  const isRaising = useSignal(false)
  const close = () => void (isRaising.value = false)
  const raise = (values: Values) => amend(run.id, { kind: 'budget', budget: budgetFrom(values) }).then(close)
  const canRaise = !isFinal(run.state) && run.state !== 'exhausted' && !isRaising.value
  const button = canRaise && (
    <Button kind="ghost" onClick={() => (isRaising.value = true)}>
      {t('do.raise')}
    </Button>
  )
  return (
    <Section title={t('budget')} aside={button}>
      <div class="ll-gauges">
        {gauges.map((gauge) => (
          <Meter key={gauge.name} gauge={gauge} />
        ))}
      </div>
      {run.cacheReads > 0 && (
        <p class="ll-muted">{t('budget.cache', { count: formatCount(run.cacheReads) })}</p>
      )}
      {isRaising.value && (
        <Form label={t('do.raise')} submit={t('save')} onSubmit={raise} onCancel={close} takesFocus>
          <BudgetFields names={gauges.map(({ name }) => name)} gauges={gauges} />
        </Form>
      )}
    </Section>
  )
}
