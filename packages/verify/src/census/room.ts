/** The part of a room that a census needs. */
export interface CensusRoom {
  /** The workspace as a check sees it. */
  cwd: string
  /** A writable folder, at the same path for LongLoop and for checks. */
  scratch: string
  env: Readonly<Record<string, string>>
  locate(path: string): Promise<string | undefined>
  remove(path: string): Promise<void>
  mask(text: string): string
}
