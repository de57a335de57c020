import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { delimiter, join } from 'node:path'
import { shellWord } from '../../shell/index.ts'
import type { ProbeConfig } from './node.ts'

/** Scripts often set these variables outright, as in `PYTHONPATH=src pytest`. A shim on PATH puts our part back. */
const PROGRAMS = {
  NODE_OPTIONS: ['node'],
  PYTHONPATH: ['python', 'python3', 'pytest', 'coverage', 'uv', 'poetry', 'pdm', 'pipenv'],
  GOFLAGS: ['go'],
}

export const writeScript = (path: string, body: string) =>
  writeFile(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 })

export async function writeShims(bin: string, added: ProbeConfig['added'], path: string): Promise<void> {
  const installed = (program: string) =>
    path.split(delimiter).some((folder) => existsSync(join(folder, program)))
  for (const [variable, programs] of Object.entries(PROGRAMS)) {
    const [piece, separator] = added[variable] ?? []
    if (piece === undefined) continue
    for (const program of programs.filter(installed)) {
      // A version manager may pick this shim as "the system's" program. The same pid coming back shows that loop.
      await writeScript(
        join(bin, program),
        `bin=${shellWord(bin + delimiter)} piece=${shellWord(piece)}
case "$${variable}" in *"$piece"*) ;; *) export ${variable}="$piece\${${variable}:+${separator}$${variable}}" ;; esac
real=$(PATH=\${PATH##*"$bin"}; command -v ${program})
if [ "$LONGLOOP_SHIM" = "$$ ${program}" ]; then PATH=\${PATH%%"$bin"*}\${PATH##*"$bin"}; fi
[ -n "$real" ] && [ "$real" != "$0" ] || { echo "${program}: command not found" >&2; exit 127; }
LONGLOOP_SHIM="$$ ${program}" exec "$real" "$@"`,
      )
    }
  }
}
