import { signal } from '@preact/signals'
import type { Gauge } from 'longloop/run'
import { DIMENSIONS } from 'longloop/run/budget'
import { en } from './en.ts'
import { zh } from './zh.ts'

type Key = keyof typeof en
type Values = Record<string, string | number>

export const language = signal<'en' | 'zh'>('en')

export const fill = (template: string, values: Values = {}) =>
  template.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]))

export const t = (key: Key, values?: Values) => fill({ en, zh }[language.value][key], values)

/** The parts that are there, in one line. */
export const dotted = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(' · ')

export function formatMoment(at: number): string {
  const isToday = new Date(at).toDateString() === new Date().toDateString()
  const day = isToday ? {} : ({ month: 'short', day: 'numeric' } as const)
  return new Date(at).toLocaleString(language.value, {
    ...day,
    hour: '2-digit',
    minute: '2-digit',
    hourCycle: 'h23',
  })
}

/** "1.2M / 5M" */
export function formatUse({ name, used, limit }: Gauge): string {
  const { format } = DIMENSIONS[name]
  return `${name === 'time' && used < 1000 ? '0s' : format(used)} / ${format(limit)}`
}
