import { build, type Project, test, type ToolchainCommand } from './project.ts'

export function go(project: Project): ToolchainCommand[] {
  if (!project.has('go.mod')) return []
  const hasTests = project.files.some((path) => path.endsWith('_test.go'))
  return [build('go build ./...'), ...(hasTests ? [test('go test ./...')] : [])]
}

export async function cargo(project: Project): Promise<ToolchainCommand[]> {
  if (!project.has('Cargo.toml')) return []
  const all = /^\s*\[workspace[\].]/m.test(await project.read('Cargo.toml')) ? ' --workspace' : ''
  // Otherwise one failing target hides the tests of all that follow it.
  return [build(`cargo build${all}`), test(`cargo test${all} --no-fail-fast`)]
}

export function maven(project: Project): ToolchainCommand[] {
  if (!project.has('pom.xml')) return []
  const program = project.has('mvnw') ? './mvnw' : 'mvn'
  const hasTests = project.files.some((path) => /(^|\/)src\/test\//.test(path))
  return [hasTests ? test(`${program} -B test`) : build(`${program} -B compile`)]
}

export async function make(project: Project, found: ToolchainCommand[]): Promise<ToolchainCommand[]> {
  const source = ['GNUmakefile', 'makefile', 'Makefile'].find(project.has)
  if (!source) return []
  const rules = (await project.read(source)).matchAll(/^([^\s#:=][^\n#:=]*)::?(?![:=])/gm)
  const targets = new Set([...rules].flatMap(([, names = '']) => names.split(/\s+/)))
  const builder = found.length === 0 ? ['build', 'all'].find((name) => targets.has(name)) : undefined
  const tester = ['test', 'tests', 'check'].find((name) => targets.has(name))
  return [...(builder ? [build(`make ${builder}`)] : []), ...(tester ? [test(`make ${tester}`)] : [])]
}
