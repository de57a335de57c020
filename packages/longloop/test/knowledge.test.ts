import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterEach, beforeEach, describe, expect, it } from 'vitest'
import { parse } from 'yaml'
import {
  board,
  knowledgeIndex,
  memory,
  saveRunAsSkill,
  scaffoldSkill,
  skills,
} from '../src/knowledge/index.ts'

const TASKS = '.longloop/tasks.json'
let root, workspace, outside

beforeEach(() => {
  root = fs.mkdtempSync(join(tmpdir(), 'knowledge-'))
  ;[workspace, outside] = ['workspace', 'workspace-2'].map((name) => join(root, name))
  for (const folder of [workspace, outside]) fs.mkdirSync(folder)
})
afterEach(() => fs.rmSync(root, { recursive: true }))

function write(path, content) {
  fs.mkdirSync(dirname(join(workspace, path)), { recursive: true })
  fs.writeFileSync(join(workspace, path), content)
}
const read = (path) => fs.readFileSync(join(workspace, path), 'utf8')
const titles = () => board.list(workspace).map(({ title }) => title)
const names = (shelf) => [...shelf.items(workspace)].map(({ name }) => name)

describe('the board', () => {
  it('creates, edits, reorders and deletes tasks in a plain file', () => {
    for (const title of ['a', 'b', 'c']) board.create(workspace, { title })
    board.edit(workspace, board.list(workspace)[1], { title: 'B', priority: 0, owner: 'agent' })
    board.move(workspace, 'T3', 'T1')
    board.remove(workspace, board.list(workspace)[1])
    expect(JSON.parse(read(TASKS)).tasks).toEqual([
      { id: 'T3', title: 'c', status: 'pending', priority: 2, order: 1 },
      { id: 'T2', title: 'B', status: 'pending', priority: 0, owner: 'agent', order: 2 },
    ])
  })

  it('reads a hand-written list with a BOM and CRLF, and keeps its unknown fields and line ends', () => {
    write(
      TASKS,
      '\uFEFF[\r\n{"title":"late","order":9,"tags":["x"],"ticket":9007199254740993},\r\n{"title":"early","order":1}]',
    )
    expect(titles()).toEqual(['early', 'late'])
    board.edit(workspace, board.list(workspace)[1], { title: 'later' })
    expect(JSON.parse(read(TASKS))[1]).toMatchObject({ title: 'later', tags: ['x'] })
    expect(read(TASKS)).toContain('9007199254740993')
    expect(read(TASKS)).not.toMatch(/[^\r]\n/)
  })

  it('refuses to overwrite a task changed on disk, but merges with a change to another', () => {
    write(TASKS, JSON.stringify({ team: 'core', tasks: [{ title: 'a' }, { title: 'b' }] }))
    const [a, b] = board.list(workspace)
    write(TASKS, read(TASKS).replace('"a"', '"from disk"'))
    expect(() => board.edit(workspace, a, { title: 'mine' })).toThrow('changed on disk')
    expect(() => board.remove(workspace, a)).toThrow('changed on disk')
    board.edit(workspace, b, { title: 'mine' })
    expect(titles()).toEqual(['from disk', 'mine'])
    expect(JSON.parse(read(TASKS)).team).toBe('core')
  })

  it.each([
    ['{"tasks": [{"title": "a"},]}', 'not valid JSON'],
    ['{"tasks": [{"title": "a", "priority": 7}]}', 'tasks[0].priority must be from 0'],
    ['[{"id": "T1", "title": "a"}, {"id": "T1", "title": "b"}]', 'two tasks have the id T1'],
    ['null', 'the file must be a set of keys'],
    [JSON.stringify(Array.from({ length: 501 }, () => ({ title: 'a' }))), 'at most 500'],
  ])('reports a broken file and leaves it alone (%#)', (content, message) => {
    write(TASKS, content)
    expect(() => board.create(workspace, { title: 'new' })).toThrow(message)
    expect(read(TASKS)).toBe(content)
  })

  it('refuses a task past the limit', () => {
    write(TASKS, JSON.stringify(Array.from({ length: 500 }, () => ({ title: 'a' }))))
    expect(() => board.create(workspace, { title: 'one more' })).toThrow('at most 500')
  })
})

describe('memory', () => {
  it('creates, edits, reorders and deletes notes', () => {
    for (const name of ['b', '部署 notes', 'a']) memory.create(workspace, name, `# About ${name}\nMore`)
    memory.move(workspace, '部署 notes', 'a')
    memory.edit(workspace, { name: 'a', ...memory.read(workspace, 'a') }, 'Edited')
    memory.remove(workspace, { name: 'b', ...memory.read(workspace, 'b') })
    expect(knowledgeIndex(workspace).notes.map(({ firstLine }) => firstLine)).toEqual([
      'About 部署 notes',
      'Edited',
    ])
  })

  it('never overwrites what is on disk', () => {
    memory.create(workspace, 'a', 'first')
    const seen = { name: 'a', ...memory.read(workspace, 'a') }
    write('.longloop/memory/a.md', 'from disk')
    expect(() => memory.edit(workspace, seen, 'mine')).toThrow('changed on disk')
    expect(() => memory.remove(workspace, seen)).toThrow('changed on disk')
    expect(() => memory.create(workspace, 'a', 'mine')).toThrow('already exists')
    expect(read('.longloop/memory/a.md')).toBe('from disk')
  })

  it('names a note that is too large or not UTF-8, and lists the rest', () => {
    write('.longloop/memory/big.md', 'x'.repeat(2 ** 20 + 1))
    write('.longloop/memory/latin.md', Buffer.from('café', 'latin1'))
    write('.longloop/memory/ok.md', '---\ntag: x\n---\n\nFine')
    expect([...memory.items(workspace)].map((item) => item.problem ?? item.summary)).toEqual([
      expect.stringContaining('1 MB'),
      expect.stringContaining('UTF-8'),
      'Fine',
    ])
    expect(() => memory.create(workspace, 'new', '字'.repeat(400_000))).toThrow('1 MB')
  })
})

it('reads past front matter with trailing spaces in a note, and names them in a skill, which DSH would ignore', () => {
  const text = '--- \nname: a\ndescription: b\n---\t\n\nFirst line\n'
  write('.longloop/memory/a.md', text)
  write('.longloop/memory/b.md', '---\n---\nAfter an empty one')
  write('.dsh/skills/a/SKILL.md', text)
  expect(knowledgeIndex(workspace).notes.map(({ firstLine }) => firstLine)).toEqual([
    'First line',
    'After an empty one',
  ])
  expect([...skills.items(workspace)][0].problem).toContain('spaces after a --- line')
})

describe('paths', () => {
  it.each(['../x', '..', 'a/b', 'a\\b', '/x', '', '.order', 'a\0'])('refuses the name %j', (name) => {
    expect(() => memory.create(workspace, name, 'text')).toThrow('cannot be a name')
    expect(() => skills.read(workspace, name)).toThrow('cannot be a name')
    expect(fs.readdirSync(workspace)).toEqual([])
  })

  it('follows no link out of the workspace', () => {
    fs.writeFileSync(join(outside, 'secret.md'), 'secret')
    write('.longloop/memory/ok.md', 'ok')
    fs.symlinkSync(join(outside, 'secret.md'), join(workspace, '.longloop/memory/leak.md'))
    fs.symlinkSync(join(outside, 'new.json'), join(workspace, TASKS))
    fs.symlinkSync(outside, join(workspace, '.dsh'))
    expect(() => memory.read(workspace, 'leak')).toThrow('link')
    expect(() => board.create(workspace, { title: 'a' })).toThrow('link')
    expect(() => scaffoldSkill(workspace, { name: 'a', description: 'b', body: '' })).toThrow('link')
    expect(JSON.stringify(knowledgeIndex(workspace))).not.toContain('secret')
    expect(fs.readdirSync(outside)).toEqual(['secret.md'])
  })
})

describe('skills', () => {
  it('scaffolds front matter that survives any description, and refuses an edit that breaks it', () => {
    const description = 'Use when: "x" # not a comment'
    const path = scaffoldSkill(workspace, { name: 'true', description, body: '' })
    expect(parse(read(path).split('---\n')[1])).toEqual({ name: 'true', description })
    const seen = { name: 'true', ...skills.read(workspace, 'true') }
    expect(() => skills.edit(workspace, seen, '---\nname: a\n---\n')).toThrow('description is required')
  })

  it("leaves a deleted skill's other files", () => {
    for (const name of ['a', 'b']) scaffoldSkill(workspace, { name, description: 'd', body: '' })
    write('.dsh/skills/a/script.sh', 'echo')
    for (const item of Array.from(skills.items(workspace))) skills.remove(workspace, item)
    expect(names(skills)).toEqual([])
    expect(fs.readdirSync(join(workspace, '.dsh/skills'))).toEqual(['a'])
  })

  it('saves only a done Run, once, without its hidden checks', () => {
    const acceptance = [
      { statement: 'Tests pass', check: 'npm test' },
      { statement: 'Unseen cases pass', check: 'node held-out', hidden: {} },
    ]
    const run = {
      id: 'R-1',
      workspace,
      state: 'done',
      contract: { objective: 'Fix the login', acceptance, constraints: [] },
      plan: [{ title: 'Read the code' }],
      notes: [{ kind: 'dead-end', text: 'Cookies' }],
      report: {},
    }
    expect(() => saveRunAsSkill({ ...run, state: 'blocked' })).toThrow('Only a done Run')
    expect(saveRunAsSkill(run)).toBe('.dsh/skills/fix-the-login/SKILL.md')
    const { text } = skills.read(workspace, 'fix-the-login')
    expect(text).toMatch(/Read the code.*Cookies.*`npm test`/s)
    expect(text).not.toContain('held-out')
    expect(() => saveRunAsSkill(run)).toThrow('already exists')
  })
})

describe('the index for the prompt', () => {
  it('holds at most 20 open tasks, most urgent first, and 20 notes', () => {
    const tasks = Array.from({ length: 30 }, (_, index) => ({ title: `t${index}` }))
    write(TASKS, JSON.stringify([{ title: 'old', status: 'done' }, ...tasks, { title: 'now', priority: 0 }]))
    for (const { title } of tasks) memory.create(workspace, title, title)
    const index = knowledgeIndex(workspace)
    expect([index.tasks.length, index.notes.length]).toEqual([20, 20])
    expect(index.tasks.slice(0, 2).map(({ title }) => title)).toEqual(['now', 't0'])
  })

  it('is empty for a broken board or a missing workspace', () => {
    write(TASKS, '{')
    for (const folder of [workspace, join(root, 'gone')])
      expect(knowledgeIndex(folder)).toEqual({ tasks: [], notes: [] })
  })
})
