import { readdir } from 'node:fs/promises'
import { join, posix } from 'node:path'
import { readJunit } from '../reports/junit.ts'
import type { CensusRoom } from '../room.ts'
import { readRoomText, streamText } from '../stream-file.ts'
import type { Result } from '../tally.ts'
import type { Runner } from './runner.ts'

const REPORT_FOLDERS = ['target/surefire-reports', 'target/failsafe-reports']

async function findModules(room: CensusRoom): Promise<string[]> {
  const modules = new Set((await room.locate('pom.xml')) ? ['.'] : [])
  for (const module of modules) {
    const pom = await readRoomText(room, posix.join(module, 'pom.xml'))
    for (const [, name = ''] of pom.matchAll(/<module>\s*([^<]+?)\s*<\/module>/g)) {
      const folder = posix.join(module, name)
      if (modules.size < 5000 && (await room.locate(posix.join(folder, 'pom.xml')))) modules.add(folder)
    }
  }
  return [...modules]
}

/** Surefire names a test by its class, from which its file follows. */
function inModule(module: string, result: Result): Result {
  const [outer = '', ...nested] = (result.suite.at(-1) ?? '').split('$')
  const file = posix.join(module, 'src/test/java', `${outer.replaceAll('.', '/')}.java`)
  const suite = [outer.slice(outer.lastIndexOf('.') + 1), ...nested]
  // A class whose set-up failed is reported as one test without a method's name.
  const broken = result.outcome === 'failed' && ['', outer].includes(result.name)
  return { ...result, file, suite, outcome: broken ? 'error' : result.outcome }
}

/** Surefire's reports are written by Maven's own process, not by the forked one that runs the tests. */
export const maven: Runner = {
  invokedBy: /\bmvn[wd]?\b/,
  async watch(room, { keepGoing }) {
    const folders = (await findModules(room)).flatMap((module) =>
      REPORT_FOLDERS.map((name) => ({ module, path: posix.join(module, name) })),
    )
    for (const { path } of folders) await room.remove(path)
    const gaps = new Set<string>()
    let notPassed = 0
    let testGoals = 0
    return {
      env: keepGoing ? { MAVEN_OPTS: '-Dmaven.test.failure.ignore=true' } : undefined,
      onLine(line) {
        if (/^\[INFO\] --- \S*surefire\S*:test /.test(line)) testGoals += 1
        if (/^\[INFO\] (Tests are skipped|No tests to run)\.$/.test(line)) testGoals -= 1
        if (
          /^\[ERROR\].*(The forked VM terminated|COMPILATION ERROR|There was a timeout in the fork)/.test(
            line,
          )
        )
          gaps.add('Maven did not run every test: they did not compile, or their process ended early.')
        if (/^\[INFO\] .* \.+ ?SKIPPED$/.test(line))
          gaps.add(
            'Maven skipped modules after one failed. With -Dmaven.test.failure.ignore it runs them all.',
          )
        const totals = /^(?:\[\w+\] )?Tests run: \d+, Failures: (\d+), Errors: (\d+), Skipped: (\d+)$/.exec(
          line,
        )
        for (const count of totals?.slice(1) ?? []) notPassed += Number(count)
      },
      async collect(tally) {
        if (folders.length === 0) return
        if (testGoals > 0) tally.ran('maven')
        for (const { module, path } of folders) {
          const folder = await room.locate(path)
          const names = folder ? await readdir(folder).catch(() => []) : []
          for (const name of names.filter((each) => /^TEST-.*\.xml$/.test(each))) {
            tally.ran('maven')
            await readJunit(streamText(join(folder ?? '', name)), (result) => {
              if (result.outcome !== 'passed') notPassed -= 1
              tally.add(inModule(module, result))
            }).catch(() => gaps.add(`${path}/${name} is damaged.`))
          }
        }
        if (notPassed > 0) gaps.add('Maven counted more failed or skipped tests than its reports show.')
        for (const gap of gaps) tally.gap(gap)
      },
    }
  },
}
