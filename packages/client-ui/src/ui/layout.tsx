import type { ComponentChildren } from 'preact'
import { t } from '../locale/index.ts'
import { Button } from './button.tsx'
import { Icon, type IconName, type Tone } from './icon.tsx'

interface SectionProps {
  title: string
  aside?: ComponentChildren
  children: ComponentChildren
}

export function Section({ title, aside, children }: SectionProps) {
  return (
    <section class="ll-section" aria-label={title}>
      <div class="ll-row">
        <h3 class="ll-grow">{title}</h3>
        {aside && <span class="ll-muted">{aside}</span>}
      </div>
      {children}
    </section>
  )
}

export function Fold(props: { summary: ComponentChildren; open?: boolean; children: ComponentChildren }) {
  return (
    <details class="ll-fold" open={props.open}>
      <summary>
        {props.summary}
        <Icon name="next" />
      </summary>
      <div class="ll-stack">{props.children}</div>
    </details>
  )
}

export interface Look {
  icon: IconName
  tone: Tone
}

export function Badge({ icon, tone, children }: Partial<Look> & { children: ComponentChildren }) {
  return (
    <span class="ll-badge" data-tone={tone ?? 'plain'}>
      {icon && <Icon name={icon} />}
      {children}
    </span>
  )
}

/** Names and values. A row without a value is left out. */
export function Facts({ rows }: { rows: [name: string, value: ComponentChildren][] }) {
  return (
    <dl class="ll-facts">
      {rows.map(([name, value]) =>
        value || value === 0 ? (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ) : null,
      )}
    </dl>
  )
}

/** Text as a program wrote it. It takes focus so that a keyboard can scroll it. */
export const Output = ({ label, children }: { label: string; children: ComponentChildren }) => (
  <pre class="ll-output" tabIndex={0} role="group" aria-label={label}>
    {children}
  </pre>
)

export function SubPage({ title, onBack, children }: SectionProps & { onBack: () => void }) {
  return (
    <div class="ll-stack ll-loose">
      <div class="ll-row ll-heading">
        <Button icon="back" label={t('back')} onClick={onBack} />
        <h3>{title}</h3>
      </div>
      {children}
    </div>
  )
}
