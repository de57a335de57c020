import { useSignal } from '@preact/signals'
import type { ComponentChildren } from 'preact'
import { useLayoutEffect, useRef } from 'preact/hooks'
import { t } from '../locale/index.ts'
import { Icon, type IconName } from './icon.tsx'

interface ButtonProps {
  children?: ComponentChildren
  kind?: 'primary' | 'outline' | 'ghost'
  icon?: IconName
  /** The name of a button that shows only its icon. */
  label?: string
  /** Unlike a disabled button, it keeps the keyboard's focus. */
  inactive?: boolean
  /** Inactive, and shows that its work is under way. */
  busy?: boolean
  /** Without one, the button submits its form. */
  onClick?: () => unknown
}

export function Button({ children, kind, icon, label, inactive, busy, onClick }: ButtonProps) {
  const isOff = inactive || busy
  return (
    <button
      type={onClick ? 'button' : 'submit'}
      class="ll-button"
      data-kind={kind ?? (children ? 'outline' : 'icon')}
      aria-label={label}
      title={label}
      aria-disabled={isOff}
      onClick={(event) => (isOff ? event.preventDefault() : onClick?.())}
    >
      {busy ? <Icon name="spin" /> : icon && <Icon name={icon} />}
      {children}
    </button>
  )
}

type CarefulProps = ButtonProps & { question: string; yes: string; onClick: () => unknown }

function Question(props: CarefulProps & { onNo: () => void }) {
  const ref = useRef<HTMLDivElement>(null)
  useLayoutEffect(() => ref.current?.querySelector('button')?.focus(), [])
  return (
    <div ref={ref} class="ll-question" role="group" aria-label={props.question}>
      <span>{props.question}</span>
      <div class="ll-row">
        <Button kind="ghost" onClick={props.onNo}>
          {t('cancel')}
        </Button>
        <Button kind="primary" inactive={props.inactive} onClick={props.onClick}>
          {props.yes}
        </Button>
      </div>
    </div>
  )
}

/** A button for what cannot be taken back: it asks first. */
export function CarefulButton(props: CarefulProps) {
  const isAsking = useSignal(false)
  const ref = useRef<HTMLSpanElement>(null)
  const dismiss = () => {
    isAsking.value = false
    requestAnimationFrame(() => ref.current?.querySelector('button')?.focus())
  }
  const proceed = () => {
    dismiss()
    return props.onClick()
  }
  return (
    <span ref={ref} class="ll-contents">
      {isAsking.value ? (
        <Question {...props} onClick={proceed} onNo={dismiss} />
      ) : (
        <Button {...props} onClick={() => (isAsking.value = true)} />
      )}
    </span>
  )
}
