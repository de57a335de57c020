import { execFileSync } from 'node:child_process'
import { cpSync, mkdirSync, readFileSync, unlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { available, makeScratch, removeScratch, writeFiles } from '@longloop/fixtures'
import * as fc from 'fast-check'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { TREE_DEFAULTS } from '../src/tree/config.ts'
import { openTree } from '../src/tree/index.ts'
import { systemProgram } from '../src/tree/paths.ts'

// Tests may run as root, whom no folder refuses.
vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>()
  return { ...fs, unlinkSync: vi.fn<typeof fs.unlinkSync>(fs.unlinkSync) }
})

const hasGit = available('git', systemProgram('git') !== undefined)

const FILES = {
  '.gitignore': '*.log\nnode_modules/\ndist/\n',
  'src/a.js': 'aaaa',
  'src/build/x.js': 'x',
  'agent_output.txt': 'source',
  'big.bin': 'b'.repeat(5_000_000),
  'kept.log': 'tracked though ignored',
  'node_modules/dep/index.js': 'dep',
  'dist/out.js': 'built',
}
const GIT = 'git -c user.name=test -c user.email=test@example.com'

async function project(prepare = '', { workspace = '.', config = TREE_DEFAULTS } = {}) {
  const root = makeScratch()
  const folder = join(root, 'my projé')
  const sh = (script) => execFileSync('sh', ['-ec', script], { cwd: folder, encoding: 'utf8' })
  writeFiles(folder, FILES)
  sh(`ln -s src/a.js link; git init -q; git add -A; git add -f kept.log; ${GIT} commit -qm start; ${prepare}`)
  const place = { workspace: join(folder, workspace), store: join(root, 'store'), home: join(root, 'home') }
  const tree = openTree(place, { config })
  onTestFinished(async () => {
    await tree.close()
    await removeScratch(root)
  })
  // Past the clock's tick, so that the walk trusts its cache and a miss would show.
  await sleep(30)
  const scope = await tree.pin()
  return { tree, place, scope, sh, folder, start: await tree.snapshot(scope) }
}

const keepingTime = (path, edit) => `touch -r ${path} ../stamp; ${edit}; touch -r ../stamp ${path}`

describe.skipIf(!hasGit)('the digest', () => {
  test.each([
    ['the same size with its time restored', '', keepingTime('src/a.js', 'printf bbbb > src/a.js')],
    [
      'the same in a large file',
      '',
      keepingTime('big.bin', 'printf c | dd of=big.bin conv=notrunc 2> /dev/null'),
    ],
    ['a second edit to a dirty file', 'printf bbbb > src/a.js', 'printf cccc > src/a.js'],
    ['a tracked folder named build', '', 'echo y > src/build/x.js'],
    ['chmod +x', '', 'chmod +x src/a.js'],
    ['a retargeted link', '', 'ln -sf src/build/x.js link'],
    ['a source file named like output', '', 'echo y > agent_output.txt'],
    ['an edit under assume-unchanged', '', 'git update-index --assume-unchanged src/a.js; echo y > src/a.js'],
    ['a file hidden by info/exclude', '', 'echo new.js >> .git/info/exclude; echo y > new.js'],
    ['a tracked file that is ignored', '', 'echo y > kept.log'],
    ['an edit in a nested repository', 'mkdir sub; cd sub; git init -q; echo x > f', 'echo y > sub/f'],
    ['a write through a hard link', 'ln src/a.js ../twin', 'printf bbbb > ../twin'],
  ])('sees %s, also from a new process', async (_, prepare, change) => {
    const { tree, place, scope, sh, start } = await project(prepare)
    sh(change)
    const fresh = await openTree(place, { inThread: true }).digest(scope)
    expect(fresh).not.toBe(start)
    expect(await tree.digest(scope)).toBe(fresh)
  })

  test.each([
    ['a touch', 'touch src/a.js'],
    ['an edit and its revert', 'printf bbbb > src/a.js; printf aaaa > src/a.js'],
    ['an ignored log', 'echo y > run.log'],
    ['a cache in node_modules', 'mkdir node_modules/.cache; echo y > node_modules/.cache/f'],
    ['a commit', `${GIT} commit -qm again --allow-empty`],
    ["LongLoop's own records", 'mkdir .longloop; echo y > .longloop/handoff.md'],
    ['a FIFO or an empty folder', 'mkfifo pipe; mkdir empty'],
  ])('does not move for %s', async (_, change) => {
    const { tree, scope, sh, start } = await project()
    sh(change)
    expect(await tree.digest(scope)).toBe(start)
  })

  test('sees each of many edits within one tick of the clock', async () => {
    const { place, scope, folder } = await project()
    const tree = openTree(place, { inThread: true })
    const digests = new Set()
    for (let n = 1000; n < 1200; n++) {
      writeFileSync(join(folder, 'src/a.js'), String(n))
      digests.add(await tree.digest(scope))
    }
    expect(digests.size).toBe(200)
  })

  test('from a saved stat cache is the digest from none, after any edits', async () => {
    const { place, scope, sh, folder } = await project('rm big.bin')
    const path = fc.constantFrom(
      'src/a.js',
      'src/build',
      'src/build/x.js',
      'link',
      'node_modules/dep/index.js',
    )
    const edit = fc.constantFrom(
      'for f in $(find $(dirname $p) -type f -name "*.js"); do printf $n > $f; done',
      'find $p -type f -exec chmod +x {} +',
      'rm -rf $p; mkdir -p $(dirname $p); printf $n > $p',
      'rm -rf $p',
      'rm -rf $p; mkdir -p $p; echo $n > $p/x.js',
      'rm -rf $p; ln -s $n $p',
    )
    const look = async (store) => {
      const tree = openTree({ ...place, store }, { inThread: true })
      return [(await tree.dependencies(scope)).digest, await tree.snapshot(scope)]
    }
    const edits = await fc.sample(fc.tuple(path, edit), { seed: 5, numRuns: 40 })
    for (const [n, [p, change]] of edits.entries()) {
      sh(`n=${1000 + n} p=${p}; (${change}) 2> /dev/null || true`)
      await sleep(20)
      const blank = join(folder, `../blank-${n}`)
      cpSync(join(place.store, 'objects'), join(blank, 'objects'), { recursive: true })
      expect(await look(place.store), `${change} on ${p}`).toEqual(await look(blank))
    }
  })

  test('sees the files under a new .gitignore of everything', async () => {
    const { tree, scope, sh, start } = await project()
    sh("mkdir new; echo '*' > new/.gitignore; echo y > new/f.js")
    expect((await tree.changes(start, await tree.snapshot(scope))).map(({ path }) => path)).toContain(
      'new/f.js',
    )
  })
})

describe.skipIf(!hasGit)('a snapshot', () => {
  const fingerprint = (sh) =>
    sh(
      'find . -type l -exec readlink {} + ; find . -type f -perm -100 | sort; find . -type f -exec cksum {} + | sort',
    )

  test('is restored and undone byte for byte, leaving git and ignored files alone', async () => {
    const { tree, scope, sh, start } = await project()
    const before = fingerprint(sh)
    sh(
      "rm -r src/build link; echo f > src/build; mkdir -p link/deep; printf '\\0\\377' > link/deep/é; chmod +x src/a.js",
    )
    const after = fingerprint(sh)

    const { replaced } = await tree.restore(scope, start)
    expect(fingerprint(sh)).toBe(before)
    await tree.restore(scope, replaced)
    expect(fingerprint(sh)).toBe(after)
  })

  test('is not restored over something that no snapshot holds', async () => {
    const { tree, scope, sh, start } = await project()
    sh('rm src/a.js; mkdir src/a.js; echo precious > src/a.js/notes.log; echo y > agent_output.txt')
    const before = fingerprint(sh)
    await expect(tree.restore(scope, start)).rejects.toThrow('src/a.js is in the way')
    expect(fingerprint(sh)).toBe(before)
  })

  test('is undone when its restore fails halfway', async () => {
    const { tree, scope, sh, start } = await project()
    const unwritable = await tree.compose(start, [[`z/${'n'.repeat(300)}`, 'x']])
    sh('echo work > src/a.js; echo work > new.js; rm agent_output.txt')
    const before = fingerprint(sh)
    await expect(tree.restore(scope, unwritable)).rejects.toThrow(/ENAMETOOLONG.*as it was/s)
    expect(fingerprint(sh)).toBe(before)
  })

  test('does not count as restored while a file could not be removed', async () => {
    const { place, scope, sh, start } = await project()
    sh('echo y > new.js')
    vi.mocked(unlinkSync).mockImplementationOnce(() => {
      throw Object.assign(new Error('read-only folder'), { code: 'EACCES' })
    })
    await expect(openTree(place, { inThread: true }).restore(scope, start)).rejects.toThrow('read-only')
  })

  test('hashes a file that is too large to keep, and a restore says that it left it', async () => {
    const { tree, scope, sh, start } = await project('', {
      config: { ...TREE_DEFAULTS, keptFileBytes: 1000 },
    })
    sh('echo more >> big.bin')
    expect((await tree.restore(scope, start)).notKept).toEqual(['big.bin'])
    expect(sh('tail -c 5 big.bin')).toBe('more\n')
  })

  test('holds no secret that was untracked at the start, but does hold a new fixture', async () => {
    const { tree, scope, sh, start } = await project('echo KEY=hunter2 > .env')
    sh('echo KEY=hunter3 > .env; echo A=1 > .env.crlf; echo b > src/a.js')
    const { changes, patch } = await tree.diff(start, await tree.snapshot(scope))
    expect(changes).toEqual([
      { path: '.env.crlf', kind: 'added' },
      { path: 'src/a.js', kind: 'modified' },
    ])
    expect(patch).toContain('--- a/src/a.js\n+++ b/src/a.js\n@@ -1,1 +1,1 @@\n-aaaa')
    expect(() => sh('grep -r hunter ../store')).toThrow('Command failed')
  })

  test('gives a diff that git applies whole, or else refuses', async () => {
    const config = { ...TREE_DEFAULTS, patchChars: 100_000 }
    const { tree, scope, sh, start, folder } = await project('', { config })
    const apply = async (edits) => {
      sh(edits)
      const changed = await tree.snapshot(scope)
      writeFileSync(join(folder, '../patch'), (await tree.diff(start, changed)).patch)
      await tree.restore(scope, start)
      sh('git apply ../patch 2>&1')
      expect(await tree.snapshot(scope)).toBe(changed)
      await tree.restore(scope, start)
    }
    await apply(`seq 5000 > 'new é'; touch empty; chmod +x src/a.js; rm src/build/x.js; ln -s empty to
      printf 'a\\r\\nb' > agent_output.txt`)
    await expect(apply('echo b > src/a.js; printf "\\0" > image')).rejects.toThrow('git apply')
    await expect(apply('echo b > src/a.js; seq 50000 > long')).rejects.toThrow('git apply')
  })

  test("of a monorepo's package holds the whole project, and restores only the package", async () => {
    const { tree, scope, sh, start, folder } = await project('', { workspace: 'src' })
    expect(String(await tree.read(start, '../link'))).toBe('aaaa')
    sh('echo y > src/a.js; echo y > agent_output.txt')
    await tree.restore(scope, start)
    expect(['src/a.js', 'agent_output.txt'].map((path) => readFileSync(join(folder, path), 'utf8'))).toEqual([
      'aaaa',
      'y\n',
    ])
  })

  test('composed from edits is the snapshot of the same edits on disk', async () => {
    const { tree, scope, folder, sh, start } = await project()
    const composed = await tree.compose(start, [
      ['src/build/x.js', null],
      ['new/deep/f', 'hello'],
      ['src/a.js', 'b'],
    ])
    sh('rm src/build/x.js; printf b > src/a.js')
    mkdirSync(join(folder, 'new/deep'), { recursive: true })
    writeFileSync(join(folder, 'new/deep/f'), 'hello')
    expect(composed).toBe(await tree.digest(scope))
  })

  test('sees an edit that a look for dependencies passed over, which itself sees a new folder of them', async () => {
    const { tree, scope, sh, start } = await project()
    sh('sleep 0.1')
    await tree.digest(scope)
    sh('echo y > src/a.js; mkdir src/build/node_modules')
    expect((await tree.dependencies(scope)).installed).toContain('src/build/node_modules')
    expect(await tree.changes(start, await tree.snapshot(scope))).toEqual([
      { path: 'src/a.js', kind: 'modified' },
    ])
  })

  test('stores again what a power cut left empty', async () => {
    const { tree, place, scope, sh } = await project()
    sh('touch ../before; sleep 0.02; echo work > src/a.js')
    const later = await tree.snapshot(scope)
    sh('find ../store/objects -type f -newer ../before -exec cp /dev/null {} ";"')
    const anew = openTree(place, { inThread: true })
    expect(await anew.snapshot(scope)).toBe(later)
    expect(String(await anew.read(later, 'src/a.js'))).toBe('work\n')
  })

  test('survives a prune that drops another', async () => {
    const { tree, scope, sh, start } = await project()
    sh('echo y > src/a.js')
    const later = await tree.snapshot(scope)
    await tree.prune({ snapshots: [start], objects: [scope] })
    expect(String(await tree.read(start, 'src/a.js'))).toBe('aaaa')
    await expect(tree.files(later)).rejects.toThrow('may have been pruned')
  })

  test.each([
    ['in the project', ''],
    ['linked from elsewhere', 'mv node_modules ../common; ln -s ../common node_modules'],
  ])('leaves dependencies %s to a fingerprint that names what changed in them', async (_, prepare) => {
    const { tree, scope, sh } = await project(prepare)
    const before = await tree.dependencies(scope)
    expect(before).toMatchObject({ installed: ['node_modules'], generated: ['dist'] })
    sh('printf DEP > node_modules/dep/index.js')
    const { digest } = await tree.dependencies(scope)
    expect(await tree.changes(before.digest, digest)).toEqual([
      { path: 'node_modules/dep/index.js', kind: 'modified' },
    ])
  })
})
