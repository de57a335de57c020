import { t } from '../locale/index.ts'
import { Output } from './layout.tsx'

function kindOf(line: string): string | undefined {
  if (/^(--- |\+\+\+ |@@|diff |Index: |={5})/.test(line)) return 'header'
  return { '+': 'added', '-': 'removed' }[line.charAt(0)]
}

export const Patch = ({ text }: { text: string }) => (
  <Output label={t('changes.patch')}>
    {text
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => (
        <span class="ll-line" data-line={kindOf(line)}>{`${line}\n`}</span>
      ))}
  </Output>
)
