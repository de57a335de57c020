import { homedir } from 'node:os'
import { join, resolve } from 'node:path'

export function dshHome(): string {
  const given = process.env['DSH_HOME']?.trim()
  return given ? resolve(given.replace(/^~(?=$|[/\\])/, homedir())) : join(homedir(), '.dsh')
}

/** All that LongLoop keeps in a DSH home. */
export const storeRoot = (home: string) => join(home, 'longloop')
