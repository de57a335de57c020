import type { Task } from 'longloop/schema'
import { t } from '../locale/index.ts'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Section } from '../ui/layout.tsx'

/** Never green: a finished task is only somebody's word. */
export const TASK_ICONS = {
  pending: 'open',
  'in-progress': 'half',
  blocked: 'warn',
  done: 'tick',
} satisfies Record<string, IconName>

export function Plan({ tasks }: { tasks: Task[] }) {
  const done = tasks.filter(({ status }) => status === 'done').length
  return (
    <Section title={t('plan')} aside={t('plan.done', { done, total: tasks.length })}>
      <ul class="ll-stack">
        {tasks.map(({ id, title, status, addresses }) => (
          <li key={id} class="ll-row ll-top">
            <Icon name={TASK_ICONS[status]} tone="plain" />
            <span class="ll-grow">{title}</span>
            <span class="ll-muted ll-aside">{`${t(`task.${status}`)} · ${addresses.join(' ')}`}</span>
          </li>
        ))}
      </ul>
    </Section>
  )
}
