import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  statSync,
  truncateSync,
} from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { writeFiles } from '@longloop/fixtures'
import { describe, expect, it, vi } from 'vitest'
import { openRoom, RoomConfig } from '../src/room/index.ts'
import { has, isConfined, KINDS, project } from './support/rooms.ts'

describe.each(KINDS)('the copy in the %s room', (kind) => {
  it('holds the snapshot and not the live tree', async () => {
    const { run, snapshot, write, sh } = project(kind, { 'a.txt': 'old ', 'gone/b.txt': 'b', turns: 'file' })
    const first = await snapshot()
    sh('rm -r gone turns')
    write({ 'a.txt': 'new ', 'turns/c.txt': 'folder' })
    const show = 'cat a.txt; find . -type f | sort | xargs'
    expect((await run(show, first)).stdout).toBe('old ./a.txt ./gone/b.txt ./turns\n')
    expect((await run(show)).stdout).toBe('new ./a.txt ./turns/c.txt\n')
    expect((await run(show, first)).stdout).toBe('old ./a.txt ./gone/b.txt ./turns\n')
  })

  it('undoes whatever a check left, and leaves nothing in the workspace', async () => {
    const { run, root, folder } = project(kind, {
      'a.txt': 'aaa',
      'src/b.txt': 'b',
      'lib/c.txt': 'c',
      'node_modules/dep/index.js': 'dep',
    })
    const outside = writeFiles(join(folder, 'outside'), { 'keep.txt': 'keep' })
    const vandal =
      await run(`set -e; cp -p a.txt ~/a; printf xxx > a.txt; touch -r ~/a a.txt; chmod +x src/b.txt
      rm -r lib; ln -s '${outside}' lib; mkdir -p junk/deep; mkfifo junk/pipe; chmod 500 junk
      printf bad > node_modules/dep/index.js; touch node_modules/extra "$TMPDIR/left"`)
    expect(vandal).toMatchObject({ exitCode: 0, stderr: '' })
    const after = await run(`cat a.txt lib/c.txt node_modules/dep/index.js; echo; ls . node_modules | xargs
      test ! -x src/b.txt -a ! -e ~/a -a ! -e "$TMPDIR/left"`)
    expect(after).toMatchObject({
      exitCode: 0,
      stdout: 'aaacdep\n.: a.txt lib node_modules src node_modules: dep\n',
    })
    expect(readdirSync(root).sort()).toEqual(['a.txt', 'lib', 'node_modules', 'src'])
    expect(readFileSync(join(root, 'node_modules/dep/index.js'), 'utf8')).toBe('dep')
    expect(readdirSync(outside)).toEqual(['keep.txt'])
  })

  it('is taken over by a new process, which rewrites only what a check touched', async () => {
    const { run, tree, snapshot, home } = project(kind, {
      'a.txt': 'aaa',
      'src/b.txt': 'b',
      'src/c.txt': 'c',
    })
    const copied = (path) => join(home, 'store/rooms/1/copy/mon projet é', path)
    await run('cp -p a.txt ~/a; printf xxx > a.txt; touch -r ~/a a.txt; rm src/c.txt; touch src/junk')
    const { ctimeMs } = statSync(copied('src/b.txt'))
    async function runAnew() {
      const room = openRoom(tree, RoomConfig.parse({ isolation: kind }))
      const request = { command: 'cat a.txt src/*; ls src | xargs', timeoutMs: 240_000 }
      return (await room.visit(await snapshot(), (inside) => inside.run(request))).stdout
    }
    expect(await runAnew()).toBe('aaabcb.txt c.txt\n')
    expect(statSync(copied('src/b.txt')).ctimeMs).toBe(ctimeMs)

    const record = join(home, 'store/rooms/1.kept')
    truncateSync(record, statSync(record).size - 20)
    expect(await runAnew()).toBe('aaabcb.txt c.txt\n')
  })

  it.runIf(isConfined)('cannot write to the workspace or the DSH home by their paths', async () => {
    const { run, root, home } = project(kind, { 'a.txt': 'a' })
    const line = `echo x > "$LIVE/a.txt"; cat '${home}/journal.txt'; echo x > '${home}/journal.txt'`
    const { stdout } = await run(line, {}, { env: { LIVE: root } })
    expect(readFileSync(join(root, 'a.txt'), 'utf8')).toBe('a')
    expect(readFileSync(join(home, 'journal.txt'), 'utf8')).toBe('private')
    expect(stdout).toBe(kind === 'portable' ? 'private' : '')
  })

  it.runIf(has('git'))('keeps out history and untracked secrets until they are exposed', async () => {
    const { run, room, snapshot, sh, write, root } = project(kind, {
      '.gitignore': 'out/\n',
      'cert.pem': 'tracked ',
      'a.txt': 'old ',
    })
    sh('git init -q; git add .; git -c user.name=t -c user.email=t@example.com commit -qm first')
    write({ '.env': 'API_TOKEN=hunter2hunter2', 'out/.env.local': 'x', 'out/made.js': 'made ' })
    await snapshot()
    write({ '.env.crlf': 'fixture' })
    const before = await snapshot()
    const { stdout } = await run('cat cert.pem .env out/.env.local out/made.js .env.crlf; git log')
    expect(stdout).toBe('tracked made fixture')
    const withheld = await room.visit(before, (inside) => Promise.resolve(inside.withheld.paths))
    expect(withheld.sort()).toEqual(['.env', '.git', 'out/.env.local'])

    write({ 'a.txt': 'live ' })
    const lifted = await run('cat a.txt .env; echo; git log --format=%s; echo x > .env', {
      ...before,
      expose: ['.env', '.git', 'a.txt'],
    })
    expect(lifted.stdout).toBe('old API_TOKEN=[masked]\nfirst\n')
    expect(readFileSync(join(root, '.env'), 'utf8')).toBe('API_TOKEN=hunter2hunter2')
    expect((await run('test -e .env -o -e .git')).exitCode).toBe(1)
  })

  it('points links at the copy, and drops those that lead outside', async () => {
    const { run, snapshot, sh, write, root, folder } = project(kind, { 'a.txt': 'copy ', 'src/b': '' })
    writeFiles(folder, { 'far.txt': 'far ' })
    sh(`ln -s '${root}/a.txt' absolute; ln -s ../a.txt src/near; ln -s '../mon projet é/a.txt' detour
      ln -s ../far.txt out; ln -s . here; ln -s here/../far.txt chain`)
    const visit = await snapshot()
    write({ 'a.txt': 'live ' })
    expect((await run('cat absolute src/near detour out chain', visit)).stdout).toBe('copy copy copy ')
    expect((await run('cat out', { expose: ['out'] })).stdout).toBe('far ')
  })

  it('runs the copy when a check names the workspace by its full path', async () => {
    const { run, snapshot, write, root } = project(kind, { 'a.txt': 'copy ' })
    const visit = await snapshot()
    write({ 'a.txt': 'live ' })
    expect((await run(`cat '${root}/a.txt'; cd "${root}" && cat a.txt`, visit)).stdout).toBe('copy copy ')
    expect((await run(['cat', join(root, 'a.txt')], visit)).stdout).toBe('copy ')
  })

  it('frees its disk space, and works again afterwards', async () => {
    const { run, room, home } = project(kind, { 'a.txt': 'a' })
    await run('true')
    await room.clear()
    expect(readdirSync(join(home, 'store/rooms'))).toEqual(['1.lock'])
    expect((await run('cat a.txt')).stdout).toBe('a')
  })

  it('lets a composed file stand in for an ignored one', async () => {
    const { run, snapshot, tree } = project(kind, { '.gitignore': 'gen/', 'gen/a': 'live ', 'gen/b': 'b' })
    const composed = await tree.compose((await snapshot()).snapshot, [['gen/a', 'pinned ']])
    expect((await run('cat gen/a gen/b', { snapshot: composed })).stdout).toBe('pinned b')
  })

  it('gives overlapping visits a copy each, and reads back only what is in the room', async () => {
    const { room, snapshot, home } = project(kind, { 'a.txt': 'a' })
    const visit = await snapshot()
    await room.visit(visit, async (outer) => {
      const command = `echo 1 > report; echo 2 > "$OUT/x"; ln -s '${home}' away; mkfifo pipe`
      await outer.run({ command, timeoutMs: 60_000, env: { OUT: outer.scratch } })
      await room.visit(visit, async (inner) => expect(await inner.locate('report')).toBeUndefined())
      expect(readFileSync(String(await outer.locate(join(outer.cwd, 'report'))), 'utf8')).toBe('1\n')
      expect(readFileSync(join(outer.scratch, 'x'), 'utf8')).toBe('2\n')
      expect(await outer.locate('away/journal.txt')).toBeUndefined()
      expect(await outer.locate('pipe')).toBeUndefined()
      await outer.remove('away/journal.txt')
      await outer.remove('report')
      expect(await outer.locate('report')).toBeUndefined()
    })
    expect(existsSync(join(home, 'journal.txt'))).toBe(true)
  })

  it('works with the workspace, the DSH home and a toolchain in the temp folder', async () => {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), 'room-')))
    const { run, sh } = project(kind, { 'a.txt': 'a', 'node_modules/b': 'b' }, { folder })
    writeFiles(folder, { 'kit/bin/tool': '#!/bin/sh\ncat "$(dirname "$0")/../lib/c"', 'kit/lib/c': 'c' })
    sh('chmod +x ../kit/bin/tool')
    vi.stubEnv('PATH', `${folder}/kit/bin:${process.env.PATH}`)
    const { stdout } = await run(
      `cat a.txt node_modules/b; tool; cat '${folder}/dsh home/journal.txt'`,
    ).finally(vi.unstubAllEnvs)
    // The host's sandbox hides the temp folder from the session's own shell too.
    expect(stdout).toMatch(kind === 'portable' ? /^ab/ : /^abc$/)
  })
})
