import { t } from '../locale/index.ts'
import { statusOf } from '../run/status.ts'
import { glance, isRelevant } from '../state/glance.ts'
import { closeConsole, isShown, openConsole } from '../state/navigation.ts'
import { Icon } from '../ui/icon.tsx'

function currentStatus(): ReturnType<typeof statusOf> {
  const { view, error } = glance.value
  if (error) return { icon: 'fail', tone: 'bad', label: t('offline') }
  return view?.run ? statusOf(view.run) : { icon: 'loop', tone: 'plain', label: t('noRun') }
}

export function Light() {
  if (!isRelevant.value) return null
  const { icon, tone, label } = currentStatus()
  return (
    <button
      type="button"
      class="ll-button ll-light"
      data-kind="outline"
      aria-label={`LongLoop: ${label}`}
      title={label}
      aria-expanded={isShown.value}
      onClick={() => (isShown.value ? closeConsole() : openConsole())}
    >
      <Icon name={icon} tone={tone} />
      <span>LongLoop</span>
    </button>
  )
}
