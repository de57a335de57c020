import { readContent } from './disk.ts'

const SECRET_FILES = [
  /^\.env($|[-_.]|rc$)|\.env$|^\.dev\.vars$/,
  /\.(pem|key|p8|p12|pfx|jks|keystore|kdbx|ppk|tfstate|tfstate\.backup|tfvars)$/,
  /^id_(rsa|dsa|ecdsa|ed25519)(_\w+)?$/,
  /^[._](netrc|pypirc|pgpass|git-credentials|htpasswd|dockercfg|vault-token)$|^kubeconfig$/,
  /^\.?(credentials|secrets?)(\.(json|ya?ml|toml|ini))?$/,
  /^(service[-_]?account|client_secret).*\.json$/,
]
const TEMPLATE = /[-_.](example|sample|template|dist|defaults)($|\.)/
const SECRET_FOLDER = /(^|\/)\.(ssh|aws|gnupg|kube|azure|secrets)\//
/** These configure the package manager too, so they are held back only when they carry a login. */
const MAY_HOLD_LOGIN = /^\.(npmrc|yarnrc\.yml)$/
const LOGIN = /(_auth|_authToken|_password|npmAuthToken|npmAuthIdent)\s*[=:]\s*["']?[^\s"'$]/

export function looksSecret(root: string, path: string, name: string): boolean {
  if (MAY_HOLD_LOGIN.test(name)) return LOGIN.test(readContent(`${root}/${path}`, 'file')?.toString() ?? '')
  if (SECRET_FOLDER.test(path)) return true
  const lower = name.toLowerCase()
  return SECRET_FILES.some((pattern) => pattern.test(lower)) && !TEMPLATE.test(lower)
}
