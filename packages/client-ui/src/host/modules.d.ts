/** The host's own React. Only this much of it is used, to hold a place in a slot. */
declare module 'react' {
  export function createElement(type: string, props: object): unknown
  export function useLayoutEffect(effect: () => void | (() => void), dependencies: unknown[]): void
  export function useRef<Value>(initial: null): { current: Value | null }
}

declare module '*.css' {
  const text: string
  export default text
}
