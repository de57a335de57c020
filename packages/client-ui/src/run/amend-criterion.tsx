import { useSignal } from '@preact/signals'
import type { CriterionView, RunView } from 'longloop/console'
import { changeOf, formatCommand } from 'longloop/run/criterion'
import type { AmendmentInput, Criterion } from 'longloop/schema'
import { t } from '../locale/index.ts'
import { useAction } from '../state/action.ts'
import { amend } from '../state/intents.ts'
import { Button, CarefulButton } from '../ui/button.tsx'
import { Field, Form, type Values } from '../ui/form.tsx'
import { Problem } from '../ui/notice.tsx'

const WEIGHTS = ['required', 'nice-to-have'] as const

const checkText = ({ check }: Criterion) => (check ? formatCommand(check) : '')

/** Keeps an argv list that was left as it was. */
function amendmentOf(criterion: Criterion, values: Values): AmendmentInput {
  const typed = values('check').trim()
  const check = typed === checkText(criterion).trim() ? criterion.check : typed || undefined
  const weight = values('weight') as Criterion['weight']
  const expect = criterion.expect && { ...criterion.expect, exit: Number(values('exit')) }
  return changeOf(criterion, { statement: values('statement'), check, expect, weight })
}

export function AmendCriterion({
  run,
  view: { criterion, standing },
}: {
  run: RunView
  view: CriterionView
}) {
  const isEditing = useSignal(false)
  const action = useAction()
  const { id } = criterion
  const close = () => void (isEditing.value = false)
  const offer = (kind: 'accept' | 'withdraw') => (
    <CarefulButton
      question={t(`amend.${kind}Question`, { id })}
      yes={t(`amend.${kind}`)}
      inactive={action.busy}
      onClick={() => action.attempt(() => amend(run.id, { kind, id }))}
    >
      {t(`amend.${kind}`)}
    </CarefulButton>
  )
  if (isEditing.value) {
    const save = (values: Values) => amend(run.id, amendmentOf(criterion, values)).then(close)
    return (
      <Form
        label={t('editThing', { name: id })}
        submit={t('save')}
        onSubmit={save}
        onCancel={close}
        takesFocus
      >
        <Field
          name="statement"
          label={t('criterion.statement')}
          initial={criterion.statement}
          rows={1}
          required
        />
        <Field name="check" label={t('criterion.check')} initial={checkText(criterion)} rows={1} code />
        {criterion.expect && (
          <Field name="exit" label={t('criterion.exit')} initial={`${criterion.expect.exit}`} required code />
        )}
        <Field
          name="weight"
          label={t('weight')}
          initial={criterion.weight}
          options={WEIGHTS.map((weight) => [weight, t(`weight.${weight}`)])}
        />
      </Form>
    )
  }
  return (
    <>
      <div class="ll-actions">
        <Button onClick={() => (isEditing.value = true)}>{t('amend.change')}</Button>
        {!run.draft && standing !== 'proven' && standing !== 'accepted' && offer('accept')}
        {offer('withdraw')}
      </div>
      <Problem error={action.error} />
    </>
  )
}
