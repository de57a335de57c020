import { useSignal } from '@preact/signals'
import type { CriterionView, RunView } from 'longloop/console'
import { formatCommand } from 'longloop/run/queries'
import type { AmendmentInput, Criterion } from 'longloop/schema'
import { t } from '../locale/index.ts'
import { useAction } from '../state/action.ts'
import { amend } from '../state/intents.ts'
import { Button, CarefulButton } from '../ui/button.tsx'
import { Field, Form, type Values } from '../ui/form.tsx'
import { Problem } from '../ui/notice.tsx'

const WEIGHTS = ['required', 'nice-to-have'] as const

const checkText = ({ check }: Criterion) => (check ? formatCommand(check) : '')

/** Keeps whatever the form does not show, and an argv list that was left as it was. */
function changeOf(criterion: Criterion, values: Values): AmendmentInput {
  const { id, expect, report, hidden, timeout } = criterion
  const typed = values('check').trim()
  const check = typed === checkText(criterion).trim() ? criterion.check : typed
  const checking = check
    ? { check, expect, report, hidden, timeout: timeout ? `${timeout}ms` : undefined }
    : {}
  const weight = values('weight') as Criterion['weight']
  return { kind: 'change', id, criterion: { statement: values('statement'), weight, ...checking } }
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
    const save = (values: Values) => amend(run.id, changeOf(criterion, values)).then(close)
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
