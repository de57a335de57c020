import type { RunView } from 'longloop/console'
import { isFinal } from 'longloop/run/states'
import { t } from '../locale/index.ts'
import { useAction } from '../state/action.ts'
import { send } from '../state/intents.ts'
import { Button } from '../ui/button.tsx'
import { Field, Form } from '../ui/form.tsx'
import { Section } from '../ui/layout.tsx'
import { Problem } from '../ui/notice.tsx'

export function Steering({ run }: { run: RunView }) {
  const action = useAction()
  const canSteer = !isFinal(run.state)
  const unpin = (id: string) => action.attempt(() => send(run.id, { kind: 'unpin', id }))
  return (
    <Section title={t('steering')}>
      <ul class="ll-stack">
        {run.pins.map(({ id, text }) => (
          <li key={id} class="ll-row ll-pin">
            <span class="ll-grow ll-prose">{text}</span>
            {canSteer && <Button icon="close" label={t('steering.unpin')} onClick={() => unpin(id)} />}
          </li>
        ))}
      </ul>
      <Problem error={action.error} />
      {canSteer && (
        <Form
          label={t('steering.send')}
          submit={t('steering.send')}
          onSubmit={(values) => send(run.id, { kind: 'steer', text: values('text') })}
        >
          <Field name="text" label={t('steering.label')} rows={2} required />
        </Form>
      )}
    </Section>
  )
}
