import { SaxesParser } from 'saxes'
import type { Result } from '../tally.ts'

/** Streams the test cases of a JUnit report. Rejects if it is not well-formed, or is some other document. */
export async function readJunit(chunks: AsyncIterable<string>, add: (result: Result) => void): Promise<void> {
  const parser = new SaxesParser()
  const suites: { name: string; file?: string }[] = []
  let test: Result | undefined
  let isJunit = false

  parser.on('opentag', ({ name: tag, attributes }) => {
    const { name = '', classname, file, status } = attributes
    isJunit ||= tag === 'testsuite' || tag === 'testsuites'
    if (tag === 'testsuite') suites.push({ name, file })
    else if (tag === 'testcase') {
      // The outermost suite is often named after the tool or the time, so a class name takes its place.
      const names = [...suites.slice(classname ? 1 : 0).map((suite) => suite.name), classname]
      test = {
        file: file ?? suites.findLast((suite) => suite.file)?.file ?? '',
        suite: [...new Set(names)].filter((part): part is string => Boolean(part) && part !== name),
        name,
        outcome: /^(skipped|notrun|disabled)$/.test(status ?? '')
          ? 'skipped'
          : status?.startsWith('fail')
            ? 'failed'
            : 'passed',
      }
    } else if (tag === 'failure' || tag === 'error') {
      if (test) test.outcome = 'failed'
      else add({ file: '', suite: suites.slice(1).map((suite) => suite.name), name: '', outcome: 'error' })
    } else if (tag === 'skipped' && test?.outcome === 'passed') test.outcome = 'skipped'
  })
  parser.on('closetag', ({ name: tag }) => {
    if (tag === 'testsuite') suites.pop()
    if (tag !== 'testcase' || !test) return
    add(test)
    test = undefined
  })

  // Tools copy colour codes from test output into their reports, though XML forbids them.
  for await (const chunk of chunks) parser.write(chunk.replace(/[^\P{Cc}\t\n\r]/gu, ''))
  parser.close()
  if (!isJunit) throw new Error('it holds no testsuite')
}
