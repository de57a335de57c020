import { type Planter, table } from './planter.ts'

/** Arguments that make each method of `TestCase` fail. */
const METHODS = table({
  'Equal Is AlmostEqual Greater GreaterEqual': '1, 2',
  'NotEqual IsNot NotAlmostEqual': '1, 1',
  'Less LessEqual': '2, 1',
  'True IsNotNone': 'None',
  'False IsNone': '1',
  In: '1, [2]',
  NotIn: '1, [1]',
  IsInstance: '1, str',
  NotIsInstance: '1, int',
  'ListEqual SequenceEqual CountEqual': '[1], [2]',
  TupleEqual: '(1,), (2,)',
  SetEqual: '{1}, {2}',
  DictEqual: '{1: 1}, {1: 2}',
  'MultiLineEqual Regex': '"a", "b"',
  NotRegex: '"a", "a"',
  Raises: 'ValueError, int',
  RaisesRegex: 'ValueError, "a", int',
  Warns: 'UserWarning, int',
})

const PYTEST = table({
  raises: 'with pytest.raises(ValueError): pass',
  warns: 'with pytest.warns(UserWarning): pass',
  approx: 'assert 1 == pytest.approx(2)',
  fail: 'pytest.fail("")',
})

export const pythonCanaries: Planter = ({ source, like, census }, mark) => {
  const statements = new Map([['assert', 'assert 1 == 2']])
  for (const [, name = ''] of source.matchAll(/\bpytest\.(\w+)\(/g)) {
    const statement = PYTEST.get(name)
    if (statement) statements.set(`pytest.${name}`, statement)
  }
  for (const [, name = ''] of source.matchAll(/\bself\.assert(\w+)\(/g))
    if (METHODS.has(name)) statements.set(`assert${name}`, `self.assert${name}(${METHODS.get(name)})`)

  // `-k` matches parts of names, so the canaries' names hold those of a test that was selected.
  const word = (text: string) => text.replace(/\W/g, '_')
  const name = like.name.startsWith('test') ? word(like.name) : 'test'
  const isCase = source.includes('self.assert') || !census.runners.includes('pytest')
  const base = isCase ? '(__import__("unittest").TestCase)' : ''
  const marks = [
    ...new Set(
      source.match(
        /(?<=^[ \t]*)@pytest\.mark\.(?!parametrize|skip|xfail|usefixtures|asyncio|anyio)\w+(?=\r?$)/gm,
      ),
    ),
  ]
  const methods = [...statements].map(
    ([method, statement]) => `    def ${name}_${mark(method)}(self):\n        ${statement}\n`,
  )
  const canaries = `\n\n${marks.map((each) => `${each}\n`).join('')}class Test${word(like.suite.join('_'))}_${base}:\n${methods.join('\n')}\n\n`

  const kept = like.error
    ? (source.match(/^(import (pytest|unittest)|if __name__ ==.*\s+unittest\.main\(.*)\r?$/gm)?.join('\n') ??
      '')
    : source
  // A file that runs itself does so at its end.
  const main = kept.search(/^(if __name__ == ['"]__main__['"]|unittest\.main\()/m)
  return main < 0 ? kept + canaries : kept.slice(0, main) + canaries + kept.slice(main)
}
