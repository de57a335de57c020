import { copyFileSync, existsSync, mkdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'

/** Download caches, which tools also write to as they read. */
const CACHES = [
  '.cargo/registry',
  '.cargo/git',
  '.m2/repository',
  '.m2/wrapper',
  '.gradle/caches',
  '.gradle/wrapper',
  '.ivy2/cache',
  '.nuget/packages',
  '.npm/_cacache',
  '.npm/_npx',
  '.local/share/pnpm',
  'go/pkg',
]

/** Installed toolchains, and settings that hold no login. */
const TOOLCHAINS = [
  '.cargo/bin',
  '.cargo/config.toml',
  '.rustup',
  'go/bin',
  '.config/go/env',
  '.sdkman',
  '.dotnet/tools',
  '.pyenv',
  '.local/bin',
  '.local/lib',
  '.local/share/uv/python',
  '.local/share/virtualenvs',

  '.cache/pypoetry/virtualenvs',
  '.nvm',
  '.volta',
  '.bun',
  '.cache/node',
  '.cache/deno',
  '.gem',
  '.rbenv',

  '.asdf',
  '.tool-versions',
  '.local/share/mise',
  '.config/mise',
  '.cache/ms-playwright',
  '.cache/puppeteer',

  'Library/pnpm',
  'Library/Python',
  'Library/Caches/ms-playwright',
  'Library/Caches/pypoetry/virtualenvs',
]

const LOGINS = ['.ssh', '.aws', '.azure', '.gnupg', '.kube', '.docker', '.config/gcloud', '.config/gh']

const atHome = (paths: string[]) => paths.map((path) => join(homedir(), path)).filter(existsSync)

export const loginFolders = () => atHome(LOGINS)

export const toolchainFolders = () => atHome(TOOLCHAINS)

export const cacheFolders = ({ CARGO_HOME, GOMODCACHE, GRADLE_USER_HOME }: Record<string, string>) => [
  ...atHome(CACHES),
  ...[CARGO_HOME, GOMODCACHE, GRADLE_USER_HOME].filter((path) => path !== undefined).filter(existsSync),
]

/** Makes a scratch home that is empty but for links to the real one's toolchains and caches. */
export function furnishHome(home: string): void {
  mkdirSync(home, { recursive: true })
  // Tests that make a repository of their own cannot commit without a name.
  writeFileSync(join(home, '.gitconfig'), '[user]\nname = LongLoop\nemail = longloop@localhost\n')
  for (const path of [...TOOLCHAINS, ...CACHES]) {
    const [real, link] = [join(homedir(), path), join(home, path)]
    if (!existsSync(real)) continue
    mkdirSync(dirname(link), { recursive: true })
    // Windows has junctions only for folders.
    if (statSync(real).isDirectory()) symlinkSync(real, link, 'junction')
    else copyFileSync(real, link)
  }
}
