import { delimiter, dirname } from 'node:path'
import type { Relocation } from './relocate.ts'
import { holdsSecret } from './secrets.ts'
import type { Slot } from './slot.ts'

/** What finds and tunes a toolchain. Any other variable reaches a check only through the contract's `env`. */
const PASSED = [
  /^(PATH|LANG|LANGUAGE|LC_\w+|TZ|TZDIR|TERM|USER|LOGNAME|SHELL|CI|SOURCE_DATE_EPOCH|LOCALE_ARCHIVE)$/,
  /^(SYSTEMROOT|SYSTEMDRIVE|WINDIR|COMSPEC|PATHEXT|PROGRAMFILES.*|PROGRAMDATA|NUMBER_OF_PROCESSORS)$/,
  /^(NODE_(OPTIONS|PATH|ENV|EXTRA_CA_CERTS)|(NVM|FNM|VOLTA|COREPACK|ASDF|MISE|PLAYWRIGHT)_\w+|PNPM_HOME|BUN_INSTALL|DENO_DIR)$/,
  /^(PYTHON\w+|VIRTUAL_ENV|(PYENV|CONDA|MAMBA|UV|POETRY|OPENBLAS|OMP|MKL)_\w+)$/,
  /^((CARGO|RUSTUP|RUST)_\w+|RUSTC|RUST(DOC)?FLAGS|CGO_\w+)$/,
  /^GO(ROOT|PATH|BIN|FLAGS|MODCACHE|PROXY|PRIVATE|NOPROXY|NOSUMDB|SUMDB|TOOLCHAIN|EXPERIMENT|WORK|111MODULE)$/,
  /^((JAVA|JDK|MAVEN|GRADLE|SDKMAN|ANDROID|DOTNET|GEM|RBENV|NIX)_\w+|M2_HOME|CLASSPATH)$/,
  /^(CC|CXX|AR|(C|CXX|CPP|LD)FLAGS|CPATH|(LD_|DYLD_)?LIBRARY_PATH|(PKG_CONFIG|CMAKE_PREFIX)_PATH|SDKROOT|DEVELOPER_DIR)$/,
  /^(SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|GIT_SSL_CAINFO|PIP_CERT)$/,
]
const PROXY = /^(HTTPS?|ALL|NO)_PROXY$/
/** Each names a folder that the live tree's builds write to, or a program that answers from one. */
const SHARES_BUILDS =
  /^(CARGO_(BUILD_)?TARGET_DIR|CARGO_BUILD_(BUILD_DIR|RUSTC_WRAPPER)|PYTHONPYCACHEPREFIX|UV_CACHE_DIR)$/

export interface Inherited {
  passed: Record<string, string>
  withheld: string[]
}

export function inherit(asked: string[], fromProject: string[], network: boolean): Inherited {
  const isPassed = (name: string, value: string) => {
    const upper = name.toUpperCase()
    if (asked.includes(name)) return true
    if (fromProject.includes(name) || holdsSecret(name, value) || SHARES_BUILDS.test(upper)) return false
    return PASSED.some((pattern) => pattern.test(upper)) || (network && PROXY.test(upper))
  }
  const inherited: Inherited = { passed: {}, withheld: [] }
  for (const [name, value = ''] of Object.entries(process.env))
    if (isPassed(name, value)) inherited.passed[name.toUpperCase() === 'PATH' ? 'PATH' : name] = value
    else inherited.withheld.push(name)
  return inherited
}

export function relocateVariables(
  variables: Record<string, string>,
  relocation: Relocation,
): Record<string, string> {
  const move = (value: string) =>
    value
      .split(delimiter)
      .map((part) => {
        const moved = relocation.path(part)
        return moved === part ? relocation.text(part) : moved
      })
      .join(delimiter)
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, move(value)]))
}

export const roomVariables = (
  { home, goCache }: Slot,
  temp: string,
  root: string,
): Record<string, string> => ({
  HOME: home,
  USERPROFILE: home,
  TMPDIR: temp,
  TEMP: temp,
  TMP: temp,
  GOCACHE: goCache,
  // The copy has no history, and must not find that of a folder above it.
  GIT_CEILING_DIRECTORIES: dirname(root),
  // Dependencies are used as they are. pnpm would take the copy for a reason to install them again.
  pnpm_config_verify_deps_before_run: 'false',
  npm_config_update_notifier: 'false',
})
