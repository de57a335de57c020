import { t } from '../locale/index.ts'
import { Output } from './layout.tsx'

/** Only inside a hunk does a sign mark a change: a removed SQL comment starts as a file's header does. */
function* linesOf(patch: string) {
  let isInHunk = false
  for (const text of patch.replace(/\n$/, '').split('\n')) {
    isInHunk &&= /^[ +\\-]/.test(text)
    yield { text, kind: isInHunk ? { '+': 'added', '-': 'removed' }[text.charAt(0)] : 'header' }
    isInHunk ||= text.startsWith('@@')
  }
}

export const Patch = ({ text }: { text: string }) => (
  <Output label={t('changes.patch')}>
    {Array.from(linesOf(text), (line) => (
      <span class="ll-line" data-line={line.kind}>{`${line.text}\n`}</span>
    ))}
  </Output>
)
