import { useSignal } from '@preact/signals'
import type { RunView } from 'longloop/console'
import { isFinal, isLive } from 'longloop/run/states'
import { useEffect } from 'preact/hooks'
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
  const action = useAction()
  const reply = useSignal('')
  const { id, state } = run
  useEffect(() => {
    reply.value = ''
    action.clear()
  }, [state])
  const step = directStep(run)
  const isDraft = state === 'draft'
  const stop = () => action.attempt(() => send(id, { kind: 'stop' }))
  const discard = async () => (await stop()) && show({ name: 'start', objective: run.contract.objective })
  const tell = (work: () => Promise<string>) => action.attempt(async () => (reply.value = await work()))
  const verify = () => tell(async () => (await send(id, { kind: 'verify' })).join('\n'))
  const save = () => tell(async () => t('savedAt', { path: await ask('save-as-skill', { id }) }))
  return (
    <>
      <div class="ll-actions">
        {step && <StepButton id={id} kind={step} action={action} />}
        {!isDraft && <Button onClick={() => show({ name: 'handoff', id })}>{t('handoff')}</Button>}
        {!isDraft && !isFinal(state) && (
          <Button inactive={action.busy} onClick={verify}>
            {t('do.verify')}
          </Button>
        )}
        {state === 'done' && (
          <Button inactive={action.busy} onClick={save}>
            {t('do.saveSkill')}
          </Button>
        )}
        {isDraft && <Button onClick={discard}>{t('do.discard')}</Button>}
        {!isDraft && !isLive(state) && glance.value.view?.canWork && (
          <Button onClick={() => show({ name: 'start' })}>{t('do.new')}</Button>
        )}
        {!isDraft && !isFinal(state) && (
          <CarefulButton question={t('do.stopQuestion')} yes={t('do.stopForGood')} onClick={stop}>
            {t('do.stop')}
          </CarefulButton>
        )}
      </div>
      <Problem error={action.error} />
      {reply.value && <Notice tone="plain">{reply.value}</Notice>}
    </>
  )
}
