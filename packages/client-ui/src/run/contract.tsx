import type { RunView } from 'longloop/console'
import { formatCommand } from 'longloop/run/criterion'
import { isFinal } from 'longloop/run/states'
import { formatMoment, t } from '../locale/index.ts'
import { amend } from '../state/intents.ts'
import { Field, Form, type Values } from '../ui/form.tsx'
import { Facts, Fold, Section } from '../ui/layout.tsx'

const LISTS = ['constraints', 'nonGoals', 'freeze', 'thaw', 'excuse', 'expose', 'env'] as const
const KINDS = ['freeze', 'thaw', 'excuse'] as const

export const formatIsolation = ({ verdict: { isolation } }: RunView) =>
  [t(`isolation.${isolation.kind}`), ...isolation.gaps].join('\n')

function Terms({ run }: { run: RunView }) {
  const { contract } = run
  const files = contract.deliverables.map(({ path, glob, check }) =>
    [path ?? glob, check && `$ ${formatCommand(check)}`].filter(Boolean).join('  '),
  )
  return (
    <Facts
      rows={[
        [t('contract.objective'), contract.objective],
        [t('contract.deliverables'), [contract.deliverable, ...files].filter(Boolean).join('\n')],
        ...LISTS.map((name): [string, string] => [t(`contract.${name}`), contract[name].join('\n')]),
        [t('contract.mode'), t(`choice.${contract.mode}`)],
        [t('contract.assurance'), t(`choice.${contract.assurance}`)],
        [t('contract.network'), t(contract.network ? 'allowed' : 'off')],
        [
          t('contract.gates'),
          Object.entries(contract.gates)
            .map((gate) => gate.join(': '))
            .join('\n'),
        ],
        [t('contract.review'), contract.review || undefined],
        [t('contract.isolation'), !run.draft && formatIsolation(run)],
      ]}
    />
  )
}

function AmendForm({ id }: { id: string }) {
  function apply(values: Values) {
    const kind = values('kind') as (typeof KINDS)[number]
    const subject = values('subject').trim()
    return amend(id, kind === 'excuse' ? { kind, test: subject } : { kind, path: subject })
  }
  return (
    <Form label={t('amend')} submit={t('amend')} onSubmit={apply}>
      <div class="ll-columns">
        <Field
          name="kind"
          label={t('amend.kind')}
          options={KINDS.map((kind) => [kind, t(`amend.${kind}`)])}
        />
        <Field name="subject" label={t('amend.subject')} code required />
      </div>
    </Form>
  )
}

export function Contract({ run }: { run: RunView }) {
  return (
    <Section title={t('contract')}>
      {/* A person is about to sign a draft, so nothing in it is folded away. */}
      <Fold summary={t('contract.terms')} open={run.state === 'draft'}>
        <Terms run={run} />
      </Fold>
      {run.amendments.map(({ at, text }) => (
        <p class="ll-prose">
          <span class="ll-muted">{t('amend.at', { at: formatMoment(at) })}</span> {text}
        </p>
      ))}
      {!isFinal(run.state) && (
        <Fold summary={t('amend.more')}>
          <AmendForm id={run.id} />
        </Fold>
      )}
    </Section>
  )
}
