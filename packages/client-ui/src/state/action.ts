import { useSignal } from '@preact/signals'

export interface Action {
  busy: boolean
  error?: Error
  /** Resolves to whether the work succeeded. While some is under way, more is ignored. */
  attempt(work: () => Promise<unknown>): Promise<boolean>
  /** Forgets the error. */
  clear(): void
}

export function useAction(): Action {
  const state = useSignal<{ busy: boolean; error?: Error }>({ busy: false })
  return {
    ...state.value,
    clear: () => void (state.value = { busy: state.peek().busy }),
    async attempt(work) {
      if (state.peek().busy) return false
      state.value = { busy: true }
      try {
        await work()
        state.value = { busy: false }
      } catch (error) {
        state.value = { busy: false, error: error as Error }
      }
      return !state.peek().error
    },
  }
}
