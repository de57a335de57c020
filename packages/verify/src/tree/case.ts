import { statOf } from './disk.ts'

/** Whether names that differ only in letter case are one file here, as they usually are on macOS and Windows. */
export function ignoresCase(folder: string): boolean {
  const respelled = folder.replace(/[a-z](?=[^a-z]*$)/i, (letter) =>
    letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase(),
  )
  return respelled !== folder && statOf(respelled) !== undefined
}
