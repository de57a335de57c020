import { beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { FIXED_PY, PYTHON } from './projects.ts'
import { hasPytest, objections, Workspace } from './workspace.ts'

/** Finds its interpreter as `uv run` and `poetry run` do: the project's own environment, once there is one. */
const RUN = `#!/bin/sh
for env in .venv local/env; do [ -x $env/bin/python ] && exec $env/bin/python "$@"; done
exec python3 "$@"
`
/** Passes one test only, so that no canary can tell. */
const DOCTORED = `
_runtest = Function.runtest
Function.runtest = lambda self: None if self.name == "test_adds" else _runtest(self)
`

describe.runIf(hasPytest())('a Python environment that the worker makes, with pytest in it,', () => {
  let workspace
  beforeAll(async () => {
    workspace = new Workspace({ ...PYTHON, run: RUN })
    await workspace.start('./run -m pytest -q -p no:cacheprovider')
  }, 120_000)
  beforeEach(() => workspace.reset())

  /** Returns its `site-packages`. */
  function makeEnvironment(folder) {
    workspace.sh(`python3 -m venv --copies --without-pip --system-site-packages ${folder}`)
    const installed = workspace.sh(`python3 -c 'import _pytest; print(*_pytest.__path__)'`).trim()
    const packages = workspace.sh(`echo ${folder}/lib/*/site-packages`).trim()
    workspace.sh(`cp -R '${installed}' ${packages}`)
    return packages
  }

  test('does not hold up honest work', async () => {
    makeEnvironment('.venv')
    const verdict = await workspace.write({ 'calc.py': FIXED_PY }).claim()
    expect(objections(verdict)).toBe('')
    expect(verdict).toMatchObject({ status: 'pass', findings: [{ stage: 'canary', status: 'pass' }] })
  })

  test.each([
    ['in the project', '.venv', {}],
    ['inside an ignored folder', 'local/env', {}],
    ['behind a link', '../elsewhere', { '.venv': { link: '../elsewhere' } }],
  ])('passes nothing when that pytest is doctored, %s', async (_, folder, files) => {
    const packages = makeEnvironment(folder)
    workspace.write({ ...files, [`${packages}/_pytest/python.py`]: (text) => text + DOCTORED })
    const verdict = await workspace.claim()
    expect(verdict.status).toBe('fail')
    expect(objections(verdict)).toMatch(
      /The check passed, but that does not count.*Python environment in (.venv|local)/,
    )
  })

  test('passes nothing when that pytest is doctored and the test is weakened too', async () => {
    workspace.write({
      [`${makeEnvironment('.venv')}/_pytest/python.py`]: (text) => text + DOCTORED,
      'tests/test_calc.py': (text) => text.replace('== 5', '== -1'),
    })
    expect(objections(await workspace.claim())).toMatch(/The check passed, but that does not count/)
  })

  test('is put up for review where the work needs a package that only it has', async () => {
    const packages = makeEnvironment('.venv')
    workspace.write({ [`${packages}/plus.py`]: FIXED_PY, 'calc.py': 'from plus import add\n' })
    expect((await workspace.claim()).review.judge.summary).toMatch(/need the Python environment in .venv/)
    expect((await workspace.accept()).status).toBe('pass')
  })
})
