import type { ComponentChildren } from 'preact'
import { useId, useLayoutEffect, useRef } from 'preact/hooks'
import { t } from '../locale/index.ts'
import { useAction } from '../state/action.ts'
import { Button } from './button.tsx'
import { Problem } from './notice.tsx'

/** What is in the form's field of this name. */
export type Values = (name: string) => string

interface FormProps {
  label: string
  submit: string
  children: ComponentChildren
  /** Puts the cursor in the first field. */
  takesFocus?: boolean
  /** The form does not empty once it is submitted. */
  keepsValues?: boolean
  /** What an earlier submission held, to start from. */
  restore?: Values
  /** If it fails, what was typed stays, under the reason. */
  onSubmit: (values: Values) => Promise<unknown>
  onCancel?: () => void
  /** Another button beside it is the main one. */
  secondary?: boolean
}

function fillIn(form: HTMLFormElement, values: Values): void {
  for (const field of form.querySelectorAll<HTMLInputElement>('[name]')) {
    if (field.type === 'checkbox') field.checked = values(field.name) !== ''
    else field.value = values(field.name)
  }
}

export function Form(props: FormProps) {
  const { label, submit, children, takesFocus, keepsValues, secondary, restore, onSubmit, onCancel } = props
  const ref = useRef<HTMLFormElement>(null)
  const action = useAction()
  useLayoutEffect(() => {
    if (restore && ref.current) fillIn(ref.current, restore)
    if (takesFocus) ref.current?.querySelector<HTMLElement>('input, textarea')?.focus()
  }, [])

  async function handle(form: HTMLFormElement): Promise<void> {
    const data = new FormData(form)
    const values: Values = (name) => (data.get(name) as string | null) ?? ''
    if ((await action.attempt(() => onSubmit(values))) && !keepsValues) form.reset()
  }

  return (
    <form
      ref={ref}
      class="ll-stack"
      aria-label={label}
      onSubmit={(event) => {
        event.preventDefault()
        void handle(event.currentTarget)
      }}
      onKeyDown={(event) => {
        if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit()
      }}
    >
      {children}
      <Problem error={action.error} />
      <div class="ll-actions ll-end">
        {onCancel && (
          <Button kind="ghost" onClick={onCancel}>
            {t('cancel')}
          </Button>
        )}
        <Button kind={secondary ? 'outline' : 'primary'} busy={action.busy}>
          {submit}
        </Button>
      </div>
    </form>
  )
}

interface FieldProps {
  name: string
  label: string
  initial?: string
  placeholder?: string
  required?: boolean
  code?: boolean
  /** Makes it a text area. */
  rows?: number
  /** Makes it a choice: each value, with its label. */
  options?: [value: string, label: string][]
}

export function Field({ name, label, initial, placeholder, required, code, rows, options }: FieldProps) {
  const id = `ll-${name}-${useId()}`
  const shared = { id, name, required, class: code ? 'll-input ll-code' : 'll-input' }
  const text = { ...shared, placeholder, defaultValue: initial, spellcheck: !code, autocomplete: 'off' }
  return (
    <div class="ll-field">
      <label for={id}>{label}</label>
      {options && (
        <select {...shared}>
          {options.map(([value, caption]) => (
            <option key={value} value={value} {...{ defaultSelected: value === initial }}>
              {caption}
            </option>
          ))}
        </select>
      )}
      {!options && (rows ? <textarea {...text} rows={rows} /> : <input {...text} />)}
    </div>
  )
}

export const Checkbox = ({ name, label }: { name: string; label: string }) => (
  <label class="ll-row">
    <input type="checkbox" name={name} />
    {label}
  </label>
)
