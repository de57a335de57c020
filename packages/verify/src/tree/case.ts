import { statOf } from './disk.ts'

const otherCase = (letter: string) =>
  letter === letter.toLowerCase() ? letter.toUpperCase() : letter.toLowerCase()

/** Gives all spellings of one file the same name. On macOS and Windows, letter case usually makes no difference. */
export function namingIn(folder: string): (path: string) => string {
  const respelled = folder.replace(/[a-z](?=[^a-z]*$)/i, otherCase)
  const [one, other] = [statOf(folder), statOf(respelled)]
  const ignoresCase = respelled !== folder && other !== undefined && other.ctimeMs === one?.ctimeMs
  return (path) => (ignoresCase ? path.toLowerCase() : path)
}
