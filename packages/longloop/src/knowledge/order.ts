import { LongLoopError } from '../util/index.ts'

/** `keys` with `key` put just ahead of `before`, or last. */
export function moveBefore(keys: string[], key: string, before: string | undefined): string[] {
  const missing = [key, before].find((name) => name !== undefined && !keys.includes(name))
  if (missing !== undefined) throw new LongLoopError('not-found', `${missing} no longer exists.`)
  if (key === before) return keys
  const others = keys.filter((other) => other !== key)
  return others.toSpliced(before === undefined ? others.length : others.indexOf(before), 0, key)
}
