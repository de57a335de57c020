import type { Team } from 'longloop/console'
import { formatMoment, t } from '../locale/index.ts'
import { PACE_MS } from '../state/poll.ts'
import { useView } from '../state/views.ts'
import { Icon } from '../ui/icon.tsx'
import { Badge, Section } from '../ui/layout.tsx'
import { Empty, Loaded } from '../ui/notice.tsx'

const ROLES = ['fresh', 'reader', 'helper'] as const

function TeamBoard({ members, tasks }: Team) {
  const rows = [
    ...members.map(({ name, role, status }) => ({ key: name, text: name, aside: role, status })),
    ...tasks.map(({ id, subject, ownerName, status }) => ({
      key: id,
      text: subject,
      aside: ownerName,
      status,
    })),
  ]
  return (
    <Section title={t('agents.team')}>
      <ul class="ll-list">
        {rows.map(({ key, text, aside, status }) => (
          <li key={key} class="ll-row">
            <span class="ll-grow">{text}</span>
            <span class="ll-muted">{aside}</span>
            <Badge>{status}</Badge>
          </li>
        ))}
      </ul>
    </Section>
  )
}

export function AgentsTab() {
  return (
    <Loaded remote={useView('agents', {}, PACE_MS.idle)}>
      {({ children, team }) => (
        <>
          {children.length === 0 ? (
            <Empty title={t('agents.empty')} hint={t('agents.hint')} />
          ) : (
            <Section title={t('agents.children')}>
              <ul class="ll-list">
                {children.map(({ session, role, label, startedAt }) => (
                  <li key={session} class="ll-row">
                    <Icon name="spin" tone="busy" />
                    <span class="ll-grow">{label}</span>
                    <span class="ll-muted">{formatMoment(startedAt)}</span>
                    <Badge>{t(`role.${ROLES.find((known) => known === role) ?? 'helper'}`)}</Badge>
                  </li>
                ))}
              </ul>
            </Section>
          )}
          {team && <TeamBoard {...team} />}
        </>
      )}
    </Loaded>
  )
}
