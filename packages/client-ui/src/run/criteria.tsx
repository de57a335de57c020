import type { CriterionView, RunView } from 'longloop/console'
import { expectationsOf, formatCommand } from 'longloop/run/criterion'
import { isFinal } from 'longloop/run/states'
import type { Criterion, CriterionResult, Finding } from 'longloop/schema'
import { t } from '../locale/index.ts'
import { Icon } from '../ui/icon.tsx'
import { Fold, Output, Section } from '../ui/layout.tsx'
import { Notice } from '../ui/notice.tsx'
import { AmendCriterion } from './amend-criterion.tsx'
import { formatProven, STANDINGS } from './status.ts'

/** What the result rests on, in a few words. */
function groundsOf({ result, criterion }: CriterionView): string | false {
  if (result?.tests?.total)
    return t('criterion.tests', { passed: result.tests.passed, total: result.tests.total })
  return result?.basis === 'exit-code' ? t('criterion.exitOnly') : !criterion.check && t('criterion.noCheck')
}

/** The check as the contract states it, with whatever changes what passing means. */
function checkLines(criterion: Criterion): string[] {
  const { check, hidden = {} } = criterion
  if (!check) return []
  return [
    `$ ${formatCommand(check)}`,
    ...expectationsOf(criterion).map((expectation) => `expect: ${expectation}`),
    ...Object.entries(hidden).map(([path, source]) => `hidden: ${path} from ${source}`),
  ]
}

function Result({ result }: { result: CriterionResult }) {
  return (
    <>
      <p class="ll-prose">{result.detail}</p>
      {result.tests?.failing.map((test) => (
        <div key={test} class="ll-row ll-top ll-muted">
          <Icon name="close" tone="bad" />
          <span class="ll-grow">{test}</span>
        </div>
      ))}
      {(['stdout', 'stderr'] as const).map(
        (stream) =>
          result.output?.[stream].trim() && (
            <Fold key={stream} summary={<span class="ll-muted">{t(`criterion.${stream}`)}</span>}>
              <Output label={stream}>{result.output[stream]}</Output>
            </Fold>
          ),
      )}
    </>
  )
}

function CriterionRow({ run, view }: { run: RunView; view: CriterionView }) {
  const { criterion, standing, result, evidence } = view
  // Green before any work proves nothing about the objective.
  const isPremature = run.draft !== undefined && standing === 'proven'
  const look = STANDINGS[isPremature ? 'undecided' : standing]
  const remarks = [groundsOf(view), criterion.weight === 'nice-to-have' && t('weight.nice-to-have')]
  const summary = (
    <span class="ll-row ll-top ll-grow">
      <Icon name={look.icon} tone={look.tone} />
      <span class="ll-stack ll-tight ll-grow">
        <span>
          <span class="ll-id">{criterion.id}</span> {criterion.statement}
        </span>
        <span class="ll-muted">
          <b data-tone={look.tone}>{isPremature ? t('standing.premature') : t(`standing.${standing}`)}</b>
          {remarks.map((remark) => remark && ` · ${remark}`)}
        </span>
        {checkLines(criterion).map((line) => (
          <code class="ll-muted ll-prose">{line}</code>
        ))}
      </span>
    </span>
  )
  return (
    <li class="ll-criterion">
      <Fold summary={summary}>
        {result && <Result result={result} />}
        {evidence.map(({ id, pointer, round }) => (
          <p key={id} class="ll-muted ll-prose">
            {t('criterion.evidence', { id, pointer, round })}
          </p>
        ))}
        {!isFinal(run.state) && <AmendCriterion run={run} view={view} />}
      </Fold>
    </li>
  )
}

const Objection = ({ finding }: { finding: Finding }) => (
  <Notice
    tone={finding.enforced ? 'warn' : 'plain'}
    title={t(`stage.${finding.stage}`) + (finding.enforced ? '' : t('stage.observed'))}
  >
    {finding.detail}
  </Notice>
)

export function Criteria({ run }: { run: RunView }) {
  const { findings, risks } = run.verdict
  return (
    <Section title={t('criteria')} aside={!run.draft && formatProven(run)}>
      {!run.draft && (
        <div class="ll-segments" aria-hidden="true">
          {run.standings.map((standing) => (
            <i data-tone={STANDINGS[standing].tone} data-standing={standing} />
          ))}
        </div>
      )}
      <ul class="ll-list">
        {run.criteria.map((view) => (
          <CriterionRow key={view.criterion.id} run={run} view={view} />
        ))}
      </ul>
      {!run.draft && findings.map((finding) => finding.status !== 'pass' && <Objection finding={finding} />)}
      {risks.length > 0 && (
        <Notice tone="plain" title={t('risks')}>
          <ul class="ll-bullets">
            {risks.map((risk) => (
              <li key={risk}>{risk}</li>
            ))}
          </ul>
        </Notice>
      )}
    </Section>
  )
}
