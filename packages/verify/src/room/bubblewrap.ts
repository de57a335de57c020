import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { systemProgram } from '../tree/paths.ts'

export type Bubblewrap = { usable: true; overlay: boolean } | { usable: false; why: string; fix: string }

/** An `overlay` shows its source and throws away what is written to it. A `blank` is an empty folder. */
export interface Mount {
  kind: 'writable' | 'read-only' | 'overlay' | 'blank'
  at: string
  from?: string
}

const ALWAYS =
  '--ro-bind / / --dev /dev --proc /proc --unshare-pid --unshare-ipc --die-with-parent --new-session --cap-drop ALL'
const PROBE_TIMEOUT_MS = 30_000

function argumentsFor({ kind, at, from = at }: Mount): string[] {
  if (kind === 'blank') return ['--tmpfs', at]
  if (kind === 'overlay') return ['--overlay-src', from, '--tmp-overlay', at]
  return [kind === 'writable' ? '--bind' : '--ro-bind', from, at]
}

/** Everything but `mounts` is read-only. Of two mounts at one path, the later is seen. */
export function bubblewrapArgv(program: string, mounts: Mount[], network: boolean, cwd: string): string[] {
  const outermostFirst = mounts.toSorted((a, b) => a.at.length - b.at.length)
  const own = outermostFirst.flatMap(argumentsFor)
  return [program, ...ALWAYS.split(' '), ...(network ? [] : ['--unshare-net']), ...own, '--chdir', cwd, '--']
}

/** Undefined if it works. */
async function failureWith(program: string, mounts: Mount[]): Promise<string | undefined> {
  const [, ...args] = bubblewrapArgv(program, mounts, false, '/')
  try {
    await promisify(execFile)(program, [...args, '/bin/sh', '-c', ':'], { timeout: PROBE_TIMEOUT_MS })
    return undefined
  } catch (error) {
    return (error as { stderr?: string }).stderr?.trim() || 'it did not start'
  }
}

/** Whether `folder` can be overlaid: some file systems cannot, nor can a folder with a mount inside it. */
export const canOverlay = async (program: string, folder: string) =>
  (await failureWith(program, [{ kind: 'overlay', at: folder }])) === undefined

/** Tries it out, since a version says nothing about what the kernel or a security module allows. */
export async function probeBubblewrap(workspace?: string): Promise<Bubblewrap> {
  if (process.platform !== 'linux')
    return {
      usable: false,
      why: 'bubblewrap runs only on Linux',
      fix: 'Nothing to do: checks use the portable room.',
    }
  const program = systemProgram('bwrap', workspace)
  if (!program)
    return { usable: false, why: 'bubblewrap is not installed', fix: 'Install the bubblewrap package.' }
  const failure = await failureWith(program, [{ kind: 'blank', at: '/tmp' }])
  if (failure === undefined) return { usable: true, overlay: await canOverlay(program, '/usr/share') }
  return {
    usable: false,
    why: `bubblewrap does not work here (${failure})`,
    fix: 'Allow it to make user namespaces. On Ubuntu 24.04 and later, load the bwrap-userns-restrict AppArmor profile.',
  }
}
