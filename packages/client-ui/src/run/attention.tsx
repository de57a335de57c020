import type { RunView } from 'longloop/console'
import { t } from '../locale/index.ts'
import { detailOf } from '../locale/journal.ts'
import { useAction } from '../state/action.ts'
import { send } from '../state/intents.ts'
import { show } from '../state/navigation.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form, type Values } from '../ui/form.tsx'
import { Notice, Problem } from '../ui/notice.tsx'
import { Patch } from '../ui/patch.tsx'
import { BudgetFields, budgetFrom } from './budget.tsx'
import { isAsking, needsPerson } from './status.ts'

function Review({ run, review }: { run: RunView; review: NonNullable<RunView['verdict']['review']> }) {
  const action = useAction()
  const criteria = run.criteria.filter(({ criterion }) => review.criteria.includes(criterion.id))
  return (
    <>
      {criteria.map(({ criterion: { id, statement } }) => (
        <p key={id}>{`${id} ${statement}`}</p>
      ))}
      {run.dispute && <p class="ll-prose">{t('review.dispute', { text: run.dispute.blocker })}</p>}
      {review.judge && !run.detail?.includes(review.judge.summary) && (
        <p class="ll-prose">{review.judge.summary}</p>
      )}
      {review.judge && <Patch text={review.judge.diff} />}
      <Problem error={action.error} />
      <div class="ll-actions">
        <Button
          kind="primary"
          busy={action.busy}
          onClick={() => action.attempt(() => send(run.id, { kind: 'accept' }))}
        >
          {t('review.accept')}
        </Button>
        <Button onClick={() => show({ name: 'diff', id: run.id })}>{t('review.look')}</Button>
      </div>
    </>
  )
}

function Reply({ run }: { run: RunView }) {
  const isWaiting = isAsking(run)
  const isReview = !isWaiting && run.verdict.review !== undefined
  const resume = isReview ? 'review.return' : 'do.resume'
  const reply = (values: Values) => {
    const text = values('answer').trim()
    return send(run.id, isWaiting ? { kind: 'answer', text } : { kind: 'resume', answer: text || undefined })
  }
  return (
    <Form
      label={t('do.answer')}
      submit={t(isWaiting ? 'answer.send' : resume)}
      onSubmit={reply}
      secondary={isReview}
    >
      <Field name="answer" label={t(isReview ? 'review.sendBack' : 'answer')} rows={2} required={isWaiting} />
    </Form>
  )
}

function MoreBudget({ run }: { run: RunView }) {
  const spent = run.gauges.filter(({ used, limit }) => used >= limit)
  const names = (spent.length > 0 ? spent : run.gauges).map(({ name }) => name)
  return (
    <Form
      label={t('do.raise')}
      submit={t('do.resume')}
      onSubmit={(values) => send(run.id, { kind: 'resume', budget: budgetFrom(values) })}
    >
      <p class="ll-muted">{t('budget.newTotal')}</p>
      <BudgetFields names={names} gauges={run.gauges} required={spent.length > 0} />
    </Form>
  )
}

/** Why the Run needs a person, and the means to give it what it needs. */
export function Attention({ run }: { run: RunView }) {
  if (!needsPerson(run) || run.state === 'draft') return null
  const { review } = run.verdict
  return (
    <section class="ll-stack" aria-label={t('needsYou')}>
      <Notice tone="warn" title={run.reason ? t(`reason.${run.reason}`) : t('reason.needs-human')}>
        {detailOf(run)}
      </Notice>
      {review && run.state !== 'waiting' && <Review run={run} review={review} />}
      {(isAsking(run) || run.state === 'blocked') && <Reply run={run} />}
      {run.state === 'exhausted' && <MoreBudget run={run} />}
    </section>
  )
}
