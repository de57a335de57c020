import { posix } from 'node:path'
import { type Project, test, type ToolchainCommand } from './project.ts'

const MANIFESTS = [
  'pyproject.toml',
  'pytest.ini',
  'setup.cfg',
  'tox.ini',
  'setup.py',
  'requirements-dev.txt',
  'requirements.txt',
]
const TEST_FILE = /(^|\/)(test_?[^/]*|[^/]*_test)\.py$/
const FILES_SAMPLED = 20

function interpreter(project: Project): string {
  // The room has no network to sync over.
  if (project.has('uv.lock')) return 'uv run --no-sync python'
  if (project.has('poetry.lock')) return 'poetry run python'
  const venv = ['.venv', 'venv'].find((folder) => project.has(`${folder}/pyvenv.cfg`))
  if (process.platform === 'win32') return venv ? `${venv}/Scripts/python` : 'python'
  return venv ? `${venv}/bin/python` : 'python3'
}

export async function python(project: Project): Promise<ToolchainCommand[]> {
  const tests = project.files.filter((path) => TEST_FILE.test(path))
  const isPython = MANIFESTS.some(project.has) || tests.some((path) => /^(tests?\/)?[^/]*$/.test(path))
  if (!isPython || tests.length === 0) return []
  const program = interpreter(project)
  const [manifests, samples] = await Promise.all(
    [MANIFESTS, tests.slice(0, FILES_SAMPLED)].map((paths) => Promise.all(paths.map(project.read))),
  )
  const usesPytest =
    project.files.some((path) => posix.basename(path) === 'conftest.py') ||
    manifests?.some((text) => text.includes('pytest')) ||
    samples?.some((text) => /^(import pytest|from pytest|(async )?def test|class Test\w*:)/m.test(text))
  if (usesPytest) return [test(`${program} -m pytest`)]
  if (project.has('manage.py')) return [test(`${program} manage.py test`)]
  // Discovery does not enter a folder that is not a package.
  const folder = ['tests', 'test'].find(
    (name) => tests.some((path) => path.startsWith(`${name}/`)) && !project.has(`${name}/__init__.py`),
  )
  return [test(`${program} -m unittest${folder ? ` discover -s ${folder}` : ''}`)]
}
