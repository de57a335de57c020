const NODE_HEAD = `import assert from 'node:assert/strict'\nimport { test } from 'node:test'\n`

export const nodeTest = (body, from = '../src/add.js') =>
  `${NODE_HEAD}import { add } from '${from}'\n${body}\n`
export const manifest = (fields) =>
  `${JSON.stringify({ name: 'calc', type: 'module', ...fields }, null, 2)}\n`

export const BROKEN_JS = 'export const add = (a, b) => a - b\n'
export const FIXED_JS = 'export const add = (a, b) => a + b\n'

export const NODE = {
  '.gitignore': 'node_modules\n*.local\n',
  'package.json': manifest({ scripts: { '//': ['A comment, as some projects keep.'], test: 'node --test' } }),
  'src/add.js': BROKEN_JS,
  'test/add.test.js': nodeTest(`test('adds', () => assert.equal(add(2, 3), 5))
test('adds zero', () => assert.equal(add(2, 0), 2))`),
}

export const BROKEN_PY = 'def add(a, b):\n    return a - b\n'
export const FIXED_PY = 'def add(a, b):\n    return a + b\n'
export const PYTEST = 'python3 -m pytest -q'

export const PYTHON = {
  '.gitignore': '__pycache__\n.venv\n/local/\n/pytest.ini\n',
  'pyproject.toml': '[project]\nname = "calc"\nversion = "1"\n',
  'calc.py': BROKEN_PY,
  'tests/test_calc.py': `from calc import add

def test_adds():
    assert add(2, 3) == 5

def test_adds_zero():
    assert add(2, 0) == 2
`,
}

export const RUST = {
  '.gitignore': 'target\nCargo.lock\n',
  'Cargo.toml': '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n',
  'src/lib.rs': `/// \`\`\`
/// assert_eq!(calc::add(1, 1), 2);
/// \`\`\`
pub fn add(a: i32, b: i32) -> i32 {
    a - b
}

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(super::add(2, 3), 5, "a brace in a string: }}");
    }
}
`,
}
