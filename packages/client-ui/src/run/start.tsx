import { useSignal } from '@preact/signals'
import type { Glance } from 'longloop/console'
import type { ContractInput } from 'longloop/schema'
import { useEffect, useRef } from 'preact/hooks'
import { t } from '../locale/index.ts'
import { translate } from '../locale/journal.ts'
import { useAction } from '../state/action.ts'
import { show } from '../state/navigation.ts'
import { ask } from '../state/session.ts'
import { Button } from '../ui/button.tsx'
import { Checkbox, Field, Form, type Values } from '../ui/form.tsx'
import { Fold } from '../ui/layout.tsx'
import { Notice, Problem } from '../ui/notice.tsx'
import { BudgetFields, budgetFrom } from './budget.tsx'

const LISTS = ['constraints', 'freeze', 'thaw', 'expose', 'env'] as const
const CHOICES = {
  mode: ['hybrid', 'inline', 'fresh'],
  assurance: ['executable', 'independent', 'self'],
} as const

const linesOf = (text: string) => text.split('\n').flatMap((line) => line.trim() || [])

function contractFrom(values: Values, rows: number[]): ContractInput {
  const acceptance = rows.flatMap((row) => {
    const check = values(`check${row}`).trim() || undefined
    const statement = values(`statement${row}`).trim() || check
    return statement ? { statement, check } : []
  })
  return {
    objective: values('objective').trim(),
    acceptance,
    budget: budgetFrom(values),
    network: values('network') !== '',
    ...Object.fromEntries(LISTS.map((name) => [name, linesOf(values(name))])),
    ...Object.fromEntries(Object.keys(CHOICES).map((name) => [name, values(name) || undefined])),
  }
}

function CriterionFields({ row, number, onRemove }: { row: number; number: number; onRemove: () => void }) {
  const name = t('criterion.number', { number })
  return (
    <div class="ll-card ll-stack ll-corner" role="group" aria-label={name}>
      <Field name={`statement${row}`} label={t('criterion.statement')} placeholder={t('criterion.example')} />
      <Field name={`check${row}`} label={t('criterion.check')} placeholder="npm test" code />
      <Button icon="close" label={t('deleteThing', { name })} onClick={onRemove} />
    </div>
  )
}

function Options() {
  return (
    <Fold summary={t('start.options')}>
      <BudgetFields names={['rounds', 'time', 'tokens']} />
      {(['mode', 'assurance'] as const).map((name) => (
        <Field
          key={name}
          name={name}
          label={t(`contract.${name}`)}
          options={[
            ['', t('default')],
            ...CHOICES[name].map((value): [string, string] => [value, t(`choice.${value}`)]),
          ]}
        />
      ))}
      {LISTS.map((name) => (
        <Field key={name} name={name} label={t(`contract.${name}`)} placeholder={t('onePerLine')} rows={1} />
      ))}
      <Checkbox name="network" label={t('start.network')} />
      <Checkbox name="manual" label={t('start.manual')} />
    </Fold>
  )
}

/** Preflight can refuse faster than a poll, which leaves the page scrolled to the button. */
function Refusal({ message }: { message: string }) {
  const ref = useRef<HTMLDivElement>(null)
  useEffect(() => {
    ref.current?.scrollIntoView({ block: 'nearest' })
  }, [message])
  return (
    <div ref={ref}>
      <Notice tone="bad">{message}</Notice>
    </div>
  )
}

/** The form as it was last sent, which discarding its draft brings back. */
let submitted: { values: Values; rows: number[] } | undefined

/** Stays filled in through preflight, so that a refused start can be put right. */
export function StartPage({ view, objective }: { view: Glance; objective?: string }) {
  const earlier = submitted && submitted.values('objective').trim() === objective ? submitted : undefined
  const rows = useSignal(earlier?.rows ?? [])
  const cancel = useAction()
  const { attempt, run } = view
  const runAtSubmit = useRef<{ id?: string }>(undefined)
  useEffect(() => {
    if (run && runAtSubmit.current && run.id !== runAtSubmit.current.id) show({ name: 'run' })
  }, [run?.id])

  const isChecking = attempt?.status === 'preflight'
  function start(values: Values) {
    runAtSubmit.current = { id: run?.id }
    submitted = { values, rows: rows.value }
    return ask('start', { contract: contractFrom(values, rows.value), manual: values('manual') !== '' })
  }
  return (
    <>
      {isChecking && (
        <Notice tone="busy" title={t('start.checking')}>
          <span role="status">{translate(attempt.step)}</span>
          <div>
            <Button onClick={() => cancel.attempt(() => ask('dismiss', {}))}>{t('cancel')}</Button>
          </div>
        </Notice>
      )}
      <Problem error={cancel.error} />
      <div class="ll-stack ll-loose" hidden={isChecking}>
        <div class="ll-stack ll-tight">
          <h3>{t('start')}</h3>
          <p class="ll-muted">{t('start.intro')}</p>
        </div>
        {attempt?.status === 'failed' && <Refusal message={attempt.message} />}
        <Form
          label={t('start')}
          submit={t('start.submit')}
          onSubmit={start}
          onCancel={run && (() => show({ name: 'run' }))}
          takesFocus
          keepsValues
          restore={earlier?.values}
        >
          <Field
            name="objective"
            label={t('contract.objective')}
            placeholder={t('start.example')}
            initial={objective}
            rows={3}
            required
          />
          {rows.value.map((row, index) => (
            <CriterionFields
              key={row}
              row={row}
              number={index + 1}
              onRemove={() => (rows.value = rows.value.toSpliced(index, 1))}
            />
          ))}
          {rows.value.length === 0 && <p class="ll-muted">{t('start.proposes')}</p>}
          <div>
            <Button icon="plus" onClick={() => (rows.value = [...rows.value, (rows.value.at(-1) ?? 0) + 1])}>
              {t('start.addCriterion')}
            </Button>
          </div>
          <Options />
        </Form>
      </div>
    </>
  )
}
