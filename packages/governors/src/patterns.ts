import type { Policy } from 'longloop/schema'

export interface SeenCall {
  /** The call and its result: equal for two calls that were the same and came out the same. */
  signature: string
  label: string
  /** A command that exited 0. Staying clean through edits is what a type check should do. */
  isClean: boolean
  /** Anything but a plain read may have edited the workspace. */
  mayEdit: boolean
  /** The call's round left the workspace in a new state. */
  edited?: boolean
}

function repetition(calls: SeenCall[], last: SeenCall, limits: Policy['stuck']): string | undefined {
  const same = ({ signature }: SeenCall) => signature === last.signature
  const lastEdit = calls.findLastIndex((call) => call.edited || (call.mayEdit && !same(call)))
  const unedited = calls.slice(lastEdit + 1).filter(same).length
  if (unedited >= limits.repeats)
    return `${last.label} gave the same result ${unedited} times with no edit between`
  const total = calls.filter(same).length
  return !last.isClean && total >= limits.repeatsDespiteEdits
    ? `${last.label} gave the same result ${total} times despite edits`
    : undefined
}

function alternation(calls: SeenCall[], limits: Policy['stuck']): string | undefined {
  const tail = calls.slice(-2 * limits.alternations)
  const [first, second] = tail
  if (!first || !second || tail.length < 2 * limits.alternations || first.signature === second.signature)
    return undefined
  const alternates = tail.every(
    ({ signature, edited }, index) => !edited && signature === (index % 2 ? second : first).signature,
  )
  return alternates ? `it alternated between ${first.label} and ${second.label}` : undefined
}

/** The stuck pattern in the latest calls, if one of the last `fresh` calls completes it. */
export function stuckPattern(calls: SeenCall[], fresh: number, limits: Policy['stuck']): string | undefined {
  const window = calls.slice(-limits.window)
  for (let end = window.length; end > Math.max(0, window.length - fresh); end--) {
    const upToHere = window.slice(0, end)
    const last = upToHere.at(-1)
    const pattern = last && (repetition(upToHere, last, limits) ?? alternation(upToHere, limits))
    if (pattern) return pattern
  }
  return undefined
}
