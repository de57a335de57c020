import { join } from 'node:path'
import { parseEnv } from 'node:util'
import { readContent, statOf } from '../tree/disk.ts'
import { escapeRegExp } from './relocate.ts'

const MASK = '[masked]'
/** A short value, or a word such as `postgres`, turns up in honest output too. */
const COMMONPLACE = /^(.{0,7}|[a-z]{0,12})$/s
const MAX_FILE_BYTES = 64 * 1024
const SECRET_NAME =
  /(?<!INTEGRITY_)KEY(?!BOARD|MAP|RING)|SECRET|TOKEN(?!IZ)|PASS(WORD|WD|PHRASE|$)|CREDENTIAL|_AUTH$|_DSN$/i
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/
const KNOWN_SHAPES = [
  /\b(?:sk-|gh[pousr]_|github_pat_|glpat-|xox[abprs]-)(?=[\w-]{0,200}\d)[\w-]{20,200}/,
  /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /(?<=-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s)[A-Za-z\d+/=\s]{40,8000}(?=\s-----END)/,
]

export const holdsSecret = (name: string, value: string) => SECRET_NAME.test(name) || URL_PASSWORD.test(value)

function variablesIn(file: string): [string, string | undefined][] {
  const text = (statOf(file)?.size ?? 0) > MAX_FILE_BYTES ? '' : (readContent(file, 'file')?.toString() ?? '')
  return Object.entries(parseEnv(text))
}

/** Masks the secrets that this process holds, those in quarantined files, and anything shaped like a key. */
export function maskFor(root: string, quarantined: string[]): (text: string) => string {
  const variables = [
    ...Object.entries(process.env),
    ...quarantined.flatMap((path) => variablesIn(join(root, path))),
  ]
  const values = variables
    .flatMap(([name, value = '']) => [
      SECRET_NAME.test(name) ? value : '',
      URL_PASSWORD.exec(value)?.[1] ?? '',
    ])
    .filter((value) => !COMMONPLACE.test(value))
    .sort((a, b) => b.length - a.length)
  const pattern = new RegExp(
    [...values.map(escapeRegExp), ...KNOWN_SHAPES.map(({ source }) => source)].join('|'),
    'g',
  )
  return (text) => text.replace(pattern, MASK)
}
