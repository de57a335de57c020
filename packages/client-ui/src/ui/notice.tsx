import type { ComponentChildren } from 'preact'
import { Unreachable } from '../host/channel.ts'
import { t } from '../locale/index.ts'
import type { Remote } from '../state/poll.ts'
import { Icon, type IconName, type Tone } from './icon.tsx'

const ICONS: Record<Tone, IconName> = { good: 'pass', bad: 'fail', warn: 'warn', busy: 'spin', plain: 'info' }

export function Notice(props: { tone: Tone; icon?: IconName; title?: string; children?: ComponentChildren }) {
  return (
    <div class="ll-notice" data-tone={props.tone} role={props.tone === 'bad' ? 'alert' : undefined}>
      <Icon name={props.icon ?? ICONS[props.tone]} tone={props.tone} />
      <div class="ll-stack ll-tight ll-grow ll-prose">
        {props.title && <strong>{props.title}</strong>}
        {props.children}
      </div>
    </div>
  )
}

export const messageOf = (error: { message: string }) =>
  error instanceof Unreachable ? t('unreachable') : error.message

export const Problem = ({ error }: { error?: { message: string } }) =>
  error ? <Notice tone="bad">{messageOf(error)}</Notice> : null

export function Empty(props: { title: string; hint?: string; children?: ComponentChildren }) {
  return (
    <div class="ll-empty">
      <Icon name="loop" />
      <strong>{props.title}</strong>
      {props.hint && <p class="ll-muted">{props.hint}</p>}
      {props.children}
    </div>
  )
}

/** Loading, an error, the view, or the last view under an error. */
export function Loaded<View>(props: { remote: Remote<View>; children: (view: View) => ComponentChildren }) {
  const { view, error } = props.remote
  return (
    <>
      <Problem error={error} />
      {view === undefined && !error && (
        <div class="ll-skeleton" role="status" aria-label={t('loading')}>
          <i />
          <i />
          <i />
        </div>
      )}
      {view !== undefined && (
        <div class="ll-stack ll-loose" data-outdated={error && true}>
          {props.children(view)}
        </div>
      )}
    </>
  )
}
