import type { Headline } from 'longloop/console'
import type { Moment } from 'longloop/run'
import { fill, language, t } from './index.ts'
import { PHRASES, SENTENCES } from './zh-journal.ts'

/** The detail of these stops only says their reason again. */
const SELF_EVIDENT = /-limit$|^(verified|audit-unmet)$/

export const translate = (sentence: string) =>
  (language.value === 'zh' && SENTENCES.get(sentence)) || sentence

/** What there is to say of a stop or a wait, beyond its reason. */
export function detailOf({ reason, detail, wait }: Pick<Headline, 'reason' | 'detail' | 'wait'>) {
  if (wait) return wait.detail
  return language.value === 'zh' && SELF_EVIDENT.test(reason ?? '') ? undefined : detail && translate(detail)
}

/** A moment in the page's language, and any part of it that stays as it was written. */
export function tell({ text, phrase }: Moment): { line: string; quote?: string } {
  if (language.value === 'en' || !phrase) return { line: text }
  if (phrase.code !== 'stopped')
    return { line: fill(PHRASES[phrase.code], phrase.counts), quote: phrase.quote }
  const { state, reason } = phrase
  const line = [t(`state.${state}`), reason && t(`reason.${reason}`)].filter(Boolean).join('：')
  return { line, quote: detailOf({ reason, detail: phrase.quote }) }
}
