import { useSignal } from '@preact/signals'
import type { RunView } from 'longloop/console'
import { isFinal, isLive } from 'longloop/run/states'
import { useLayoutEffect } from 'preact/hooks'
import { t } from '../locale/index.ts'
import { useAction } from '../state/action.ts'
import { glance } from '../state/glance.ts'
import { send } from '../state/intents.ts'
import { show } from '../state/navigation.ts'
import { ask } from '../state/session.ts'
import { Button, CarefulButton } from '../ui/button.tsx'
import { Notice, Problem } from '../ui/notice.tsx'
import { directStep } from './status.ts'
import { StepButton } from './step-button.tsx'

export function Actions({ run }: { run: RunView }) {
  // Each on its own, so that a slow gate never swallows a Stop.
  const [stepping, verifying, saving, stopping] = [useAction(), useAction(), useAction(), useAction()]
  const actions = [stepping, verifying, saving, stopping]
  const reply = useSignal('')
  const { id, state } = run
  useLayoutEffect(() => {
    reply.value = ''
    for (const action of actions) action.clear()
  }, [state])
  const step = directStep(run)
  const isDraft = state === 'draft'
  const isOpen = !isDraft && !isFinal(state)
  const stop = () => stopping.attempt(() => send(id, { kind: 'stop' }))
  const discard = async () => (await stop()) && show({ name: 'start', objective: run.contract.objective })
  const verify = () =>
    verifying.attempt(async () => (reply.value = (await send(id, { kind: 'verify' })).join('\n')))
  const save = () =>
    saving.attempt(async () => (reply.value = t('savedAt', { path: await ask('save-as-skill', { id }) })))
  return (
    <>
      <div class="ll-actions">
        {step && <StepButton id={id} kind={step} action={stepping} />}
        {!isDraft && <Button onClick={() => show({ name: 'handoff', id })}>{t('handoff')}</Button>}
        {(isOpen || run.trust === 'stale') && (
          <Button busy={verifying.busy} onClick={verify}>
            {t('do.verify')}
          </Button>
        )}
        {state === 'done' && (
          <Button busy={saving.busy} onClick={save}>
            {t('do.saveSkill')}
          </Button>
        )}
        {isDraft && <Button onClick={discard}>{t('do.discard')}</Button>}
        {!isDraft && !isLive(state) && glance.value.view?.canWork && (
          <Button onClick={() => show({ name: 'start' })}>{t('do.new')}</Button>
        )}
        {isOpen && (
          <CarefulButton
            question={t('do.stopQuestion')}
            yes={t('do.stopForGood')}
            busy={stopping.busy}
            onClick={stop}
          >
            {t('do.stop')}
          </CarefulButton>
        )}
      </div>
      <Problem error={actions.find(({ error }) => error)?.error} />
      {reply.value && <Notice tone="plain">{reply.value}</Notice>}
    </>
  )
}
