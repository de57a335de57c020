import { t } from '../locale/index.ts'
import type { Action } from '../state/action.ts'
import { glance } from '../state/glance.ts'
import { send } from '../state/intents.ts'
import { askToNotify } from '../strip/notification.ts'
import { Button } from '../ui/button.tsx'

interface Props {
  id: string
  kind: 'confirm' | 'step' | 'pause' | 'resume'
  action: Action
}

export function StepButton({ id, kind, action }: Props) {
  if ((kind === 'confirm' || kind === 'resume') && !glance.value.view?.canWork) return null
  const take = () => {
    // A browser only asks after a click, and this is the last one before the person walks away.
    if (kind === 'confirm') void askToNotify()
    return action.attempt(() => send(id, { kind }))
  }
  return (
    <Button kind={kind === 'pause' ? 'outline' : 'primary'} inactive={action.busy} onClick={take}>
      {t(`do.${kind}`)}
    </Button>
  )
}
