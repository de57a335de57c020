import type { Attempt } from 'longloop'
import type { Headline } from 'longloop/console'
import { tightest } from 'longloop/run/budget'
import { isFinal } from 'longloop/run/states'
import type { ComponentChildren } from 'preact'
import { formatUse, t } from '../locale/index.ts'
import { translate } from '../locale/journal.ts'
import {
  directStep,
  formatProven,
  isAsking,
  isStalling,
  needsPerson,
  statusOf,
  whyOf,
} from '../run/status.ts'
import { StepButton } from '../run/step-button.tsx'
import { type Action, useAction } from '../state/action.ts'
import { useGauges } from '../state/gauges.ts'
import { glance, isRelevant } from '../state/glance.ts'
import { openConsole } from '../state/navigation.ts'
import { ask } from '../state/session.ts'
import { Button } from '../ui/button.tsx'
import { Icon } from '../ui/icon.tsx'
import type { Look } from '../ui/layout.tsx'
import { messageOf } from '../ui/notice.tsx'

function Bar(
  props: Look & { label: string; text: string; facts?: ComponentChildren; children?: ComponentChildren },
) {
  return (
    <div class="ll-bar">
      <button
        type="button"
        class="ll-bar-main"
        title={t('openConsole')}
        onClick={() => openConsole({ name: 'run' })}
      >
        <Icon name={props.icon} tone={props.tone} />
        <strong aria-live="polite">{props.label}</strong>
        <span class="ll-bar-text">{props.text}</span>
        {props.facts}
      </button>
      {props.children}
    </div>
  )
}

function Failed({ message, onDismiss }: { message: string; onDismiss: () => unknown }) {
  return (
    <div class="ll-strip-line" role="alert">
      <Icon name="fail" tone="bad" />
      <span class="ll-grow ll-prose" tabIndex={0}>
        {message}
      </span>
      <Button icon="close" label={t('dismiss')} onClick={onDismiss} />
    </div>
  )
}

function NextStep({ run, action }: { run: Headline; action: Action }) {
  const kind = isAsking(run) ? undefined : directStep(run)
  if (kind) return <StepButton id={run.id} kind={kind} action={action} />
  if (isFinal(run.state))
    return <Button onClick={() => openConsole({ name: 'handoff', id: run.id })}>{t('handoff')}</Button>
  const question = run.reason === 'needs-review' ? 'do.review' : 'do.answer'
  return (
    <Button kind="primary" onClick={() => openConsole({ name: 'run' })}>
      {t(run.state === 'exhausted' ? 'do.raise' : question)}
    </Button>
  )
}

function Score({ run }: { run: Headline }) {
  const gauge = tightest(useGauges(run))
  return (
    <span class="ll-bar-facts">
      {gauge.name !== 'rounds' && <span>{t('round', { number: run.round })}</span>}
      <span>{formatProven(run)}</span>
      <span>{`${t(`budget.${gauge.name}`)} ${formatUse(gauge)}`}</span>
    </span>
  )
}

/** What a person has to know before taking the strip's action. */
function Caveats({ run }: { run: Headline }) {
  const why = needsPerson(run) ? whyOf(run) : undefined
  const lines = [
    ...(run.draft?.warnings ?? []),
    why,
    (run.trust === 'plan-only' || run.trust === 'objected') && t(`trust.${run.trust}`),
    isStalling(run) && t('stalling', { count: run.stall }),
  ]
  if (!run.draft?.checks.length && !lines.some(Boolean)) return null
  return (
    <div class="ll-strip-line">
      <div class="ll-grow ll-prose ll-stack ll-tight" tabIndex={0}>
        {run.draft?.checks.map((check) => (
          <code>{`$ ${check}`}</code>
        ))}
        {run.draft?.allowances.map((allowance) => (
          <code>{allowance}</code>
        ))}
        {lines.map((line) => line && <span>{line}</span>)}
      </div>
    </div>
  )
}

function RunBar({ run }: { run: Headline }) {
  const action = useAction()
  return (
    <>
      <Bar {...statusOf(run)} text={run.objective} facts={!run.draft && <Score run={run} />}>
        <NextStep run={run} action={action} />
      </Bar>
      <Caveats run={run} />
      {action.error && <Failed message={messageOf(action.error)} onDismiss={() => action.clear()} />}
    </>
  )
}

function Current({ run, attempt }: { run?: Headline; attempt?: Attempt }) {
  if (attempt?.status === 'preflight')
    return <Bar icon="spin" tone="busy" label={t('preflight')} text={translate(attempt.step)} />
  if (run) return <RunBar key={run.id} run={run} />
  return (
    <Bar icon="loop" tone="plain" label="LongLoop" text={t('strip.invite')}>
      <Button onClick={() => openConsole({ name: 'start' })}>{t('start')}</Button>
    </Bar>
  )
}

export function Strip() {
  const { view, error } = glance.value
  const dismissal = useAction()
  if (!isRelevant.value) return null
  const attempt = view?.attempt
  return (
    <section class="ll-strip" aria-label={t('strip')}>
      {error ? (
        <Bar icon="fail" tone="bad" label={t('offline')} text={messageOf(error)} />
      ) : (
        <Current run={view?.run} attempt={attempt} />
      )}
      {attempt?.status === 'failed' && (
        <Failed message={attempt.message} onDismiss={() => dismissal.attempt(() => ask('dismiss', {}))} />
      )}
    </section>
  )
}
