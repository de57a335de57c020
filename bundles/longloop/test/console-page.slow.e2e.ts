import { readdirSync, rmSync, symlinkSync } from 'node:fs'
import { request as httpRequest } from 'node:http'
import { join } from 'node:path'
import { bash, brokenSum, call, finish, hang, HOST, rounds, until } from '@longloop/fixtures'
import { describe, expect, test } from 'vitest'
import {
  button,
  composer,
  hasBrowser,
  inspect,
  partsOf,
  sees,
  showSession,
  tab,
  useStage,
} from './console/stage.ts'

const TASKS = '.longloop/tasks.json'
const START = '/run start Fix the sum --check "node --test"'
const rowsOf = (panel) => panel.locator('.ll-item-text .ll-stack > :first-child:visible').allInnerTexts()
const hasLightText = (element) => Number(/\d+/.exec(getComputedStyle(element).color)[0]) > 128

/** Answers a poll in the host's place. */
function answerWith(route, view) {
  const { rpcId } = route.request().postDataJSON()
  const value = { value: { revision: 'x', view } }
  return route.fulfill({ json: { type: 'server-response', rpcId, result: { ok: true, value } } })
}

describe.runIf(hasBrowser)('the console', () => {
  const shared = useStage()
  const ask = (payload) => shared.stage.web.console(payload)

  async function openTab(project, name) {
    const parts = await project.visit()
    await parts.open()
    await tab(parts.panel, name).click()
    return parts
  }

  test('keeps the board in step with its file, and leaves a broken one alone', async () => {
    const project = await shared.enter()
    const stored = () => JSON.parse(project.read(TASKS)).tasks.map(({ title }) => title)
    const { page, panel } = await openTab(project, 'Tasks')
    await sees(panel, 'The board is empty')
    await inspect(page, 'tasks-empty')
    for (const title of ['Add caching', 'Write the guide', 'Drop Node 18']) {
      await button(panel, 'New task').click()
      await panel.getByLabel('Title').fill(title)
      await button(panel, 'Save').click()
    }
    await button(panel, 'Move Drop Node 18 up').click()
    await until(() => stored()[1] === 'Drop Node 18')
    await button(panel, 'Delete Add caching').click()
    await inspect(page, 'tasks')
    await button(panel, 'Delete').click()
    await until(async () => (await rowsOf(panel)).join() === 'Drop Node 18,Write the guide')
    expect(stored()).toEqual(['Drop Node 18', 'Write the guide'])

    await button(panel, 'Edit Write the guide').click()
    await panel.getByLabel('Title').fill('Write the manual')
    project.write({ [TASKS]: project.read(TASKS).replace('the guide', 'the book') })
    await sees(panel, 'Write the book')
    await button(panel, 'Save').click()
    await sees(panel, 'Nothing was written')
    expect(stored()).toContain('Write the book')
    await inspect(page, 'task-conflict')
    await button(panel, 'Let my version replace it').click()
    await button(panel, 'Save').click()
    await button(panel, 'Start a Run for Write the manual').click()
    expect(await panel.getByLabel('Objective').inputValue()).toBe('Write the manual')

    await tab(panel, 'Tasks').click()
    project.write({ [TASKS]: '{"tasks": [' })
    await sees(panel.getByRole('alert'), 'tasks.json: not valid JSON')
    await inspect(page, 'tasks-broken')
    await button(panel, 'New task').click()
    await panel.getByLabel('Title').fill('Anything')
    await button(panel, 'Save').click()
    await sees(panel.getByRole('form'), 'not valid JSON')
    expect(project.read(TASKS)).toBe('{"tasks": [')
  })

  test.each([
    { name: 'Memory', create: 'New note', pathOf: (name) => `.longloop/memory/${name}.md` },
    { name: 'Skills', create: 'New skill', pathOf: (name) => `.dsh/skills/${name}/SKILL.md` },
  ])(
    'creates, edits, reorders and deletes in $name, never over an edit on disk',
    async ({ name, create, pathOf }) => {
      const project = await shared.enter()
      const textOf = (body) => `---\nname: deploy\ndescription: ${body}\n---\n${body}\n`
      const { page, panel } = await openTab(project, name)
      await button(panel, create).click()
      if (name === 'Skills') await panel.getByLabel('When to use it').fill('Before a release')
      await panel.getByLabel('Text').fill('Tag, then publish')
      await panel.getByLabel('Name').fill('../x')
      await button(panel, 'Save').click()
      await sees(panel, 'cannot be a name')
      await panel.getByLabel('Name').fill('release')
      await button(panel, 'Save').click()
      await button(panel, 'Edit release').waitFor()
      expect(project.read(pathOf('release'))).toContain('Tag, then publish')

      project.write({ [pathOf('deploy')]: textOf('Written in an editor') })
      await sees(panel, 'Written in an editor')
      await button(panel, 'Move deploy down').click()
      await until(async () => (await rowsOf(panel)).join() === 'release,deploy')
      await inspect(page, name.toLowerCase())

      await button(panel, 'Edit deploy').click()
      await panel.getByLabel('Text').fill(textOf('Typed in the page'))
      await tab(panel, 'History').click()
      await tab(panel, name).click()
      project.write({ [pathOf('deploy')]: textOf('Changed meanwhile') })
      await sees(panel, 'Changed meanwhile')
      await button(panel, 'Save').click()
      await sees(panel, 'Nothing was written')
      expect(project.read(pathOf('deploy'))).toBe(textOf('Changed meanwhile'))
      await inspect(page, `${name.toLowerCase()}-conflict`)
      await button(panel, 'Let my version replace it').click()
      await button(panel, 'Save').click()
      await button(panel, 'Delete release').click()
      await button(panel, 'Delete').click()
      await until(() => !project.has(pathOf('release')))
      expect(project.read(pathOf('deploy'))).toBe(textOf('Typed in the page'))

      await button(panel, 'Edit deploy').click()
      await panel.getByLabel('Text').fill(textOf('Typed again'))
      rmSync(join(project.workspace, pathOf('deploy')))
      await sees(panel, 'deleted on disk')
      await button(panel, 'Save').click()
      await button(panel, 'Edit deploy').waitFor()
      expect(project.read(pathOf('deploy'))).toBe(textOf('Typed again'))
    },
  )

  test('shows markup as text, wherever it comes from', async () => {
    const markup = (where) => `<img src=x onerror=hit=1>${where} ![a](/b)`
    const failing = `import { test } from 'node:test'
      test('${markup('name')}', () => { console.log('${markup('output')}'); throw new Error('no') })`
    const note = call('run_note', { kind: 'decision', text: markup('decision') })
    const project = await shared.enter({
      files: { ...brokenSum, 'sum.test.js': failing, '.longloop/memory/a.md': markup('note') },
      agent: rounds([note, bash(`echo '${markup('diff')}' > page.html`), finish()]),
    })
    await project.session.command(`/run start "${markup('objective')}" --check "node --test" --rounds 1`)
    const { page, strip, panel, open } = await project.visit()
    const expectText = async (scope, ...places) => {
      for (const where of places) await sees(scope, markup(where))
      expect(await page.locator('.ll img, .ll a').count()).toBe(0)
    }
    await sees(strip, 'Exhausted')
    await open()
    await panel.locator('.ll-criterion summary').first().click()
    await panel.getByText('Output', { exact: true }).click()
    await expectText(panel, 'objective', 'name', 'output', 'decision')
    await button(panel, 'All changes').click()
    await expectText(panel, 'diff')
    await button(panel, 'Back').click()
    await button(panel, 'Handoff').click()
    await expectText(panel.locator('.ll-markdown'), 'objective', 'decision')
    await tab(panel, 'Memory').click()
    await expectText(panel, 'note')
    expect(await page.evaluate('globalThis.hit')).toBeUndefined()
  })

  test('refuses a foreign origin or Host, a bad request, and any way out of the workspace', async () => {
    const project = await shared.enter()
    const session = project.session.id
    const { url, cookie, consoleRoute } = shared.stage.web
    const { channel, method } = consoleRoute
    const statusWith = (headers, body) =>
      new Promise((resolve, reject) => {
        const payload = { op: 'create-item', session, shelf: 'memory', name: 'foreign', text: '' }
        const options = {
          method: 'POST',
          headers: { 'content-type': 'application/json', cookie, ...headers },
        }
        httpRequest(new URL(`${channel}/${method}`, url), options, (reply) =>
          resolve(reply.resume().statusCode),
        )
          .on('error', reject)
          .end(body ?? JSON.stringify({ type: 'client-request', rpcId: '1', method, payload }))
      })
    expect(await statusWith({ origin: 'https://example.test' })).toBe(403)
    expect(await statusWith({ host: 'example.test' })).toBe(403)
    expect(await statusWith({}, '{')).toBe(400)
    expect(project.has('.longloop')).toBe(false)
    expect(await statusWith({})).toBe(200)
    expect(project.has('.longloop/memory/foreign.md')).toBe(true)

    const outside = shared.stage.project({ 'secret.md': 'classified' })
    symlinkSync(join(outside, 'secret.md'), join(project.workspace, '.longloop/memory/link.md'))
    symlinkSync(outside, join(project.workspace, '.dsh'))
    const standard = await shared.stage.web.session(project.workspace, 'standard')
    for (const [payload, message] of [
      [null, 'The request'],
      [{ op: 'format', session }, 'op is not something the console can ask'],
      [{ op: 'tasks', session, workspace: outside }, 'workspace is not a known key'],
      [{ op: 'tasks', session: outside }, 'has not loaded this session'],
      [{ op: 'handoff', session, id: '../R-1' }, 'id must look like'],
      [{ op: 'send', session, id: 'R-1', intent: { kind: 'finish' } }, 'kind'],
      [
        { op: 'start', session, contract: { objective: 'x', budget: { rounds: 0 } } },
        'budget.rounds must be more than 0',
      ],
      [{ op: 'start', session: standard.id, contract: { objective: 'x' } }, 'LongLoop preset'],
      [{ op: 'create-item', session, shelf: 'memory', name: 'a', text: 'x'.repeat(3e6) }, 'limit of 2 MB'],
      [{ op: 'create-item', session, shelf: 'memory', name: 'a', text: 'x'.repeat(1.5e6) }, 'limit of 1 MB'],
      [{ op: 'read-item', session, shelf: 'memory', name: '../../package' }, 'cannot be a name'],
      [{ op: 'read-item', session, shelf: 'memory', name: 'link' }, 'link that does not lead into'],
      [
        { op: 'create-skill', session, name: 'a', description: 'b', body: '' },
        'link that does not lead into',
      ],
    ])
      expect((await ask(payload)).failure.message).toContain(message)
    expect(JSON.stringify(await ask({ op: 'shelf', session, shelf: 'memory' }))).not.toContain('classified')
    expect(readdirSync(outside)).toEqual(['secret.md'])
  })

  test('fits every tab at each width, in both themes and both languages', async () => {
    const files = {
      ...brokenSum,
      [TASKS]: JSON.stringify([
        { title: 'A task with quite a long title, which has to wrap', owner: 'agent' },
      ]),
      '.longloop/memory/deploy.md': '部署前先运行迁移',
    }
    const project = await shared.enter({ files, agent: rounds([bash('touch a'), finish()]) })
    await project.session.command(`${START} --rounds 1`)
    // No published host has a team board.
    const team = {
      members: [{ name: 'reviewer', role: 'teammate', status: 'idle' }],
      tasks: [{ id: 'task-1', subject: 'Port the parser', status: 'pending', ownerName: 'reviewer' }],
    }
    for (const { locale, state, decision, tabsIn } of [
      { locale: 'en-US', state: 'Exhausted', decision: 'The claim was refused: 0 of 1', tabsIn: 'light' },
      { locale: 'zh-CN', state: '预算耗尽', decision: '完成声明被驳回，0/1', tabsIn: 'dark' },
    ]) {
      const { page, strip, panel, open } = await project.visit({ locale })
      await page.route('**/longloop/call', (route) =>
        route.request().postDataJSON().payload.op === 'agents'
          ? answerWith(route, { children: [], team })
          : route.fallback(),
      )
      async function inspectIn(colorScheme, name) {
        await page.emulateMedia({ colorScheme })
        await until(async () => (await strip.evaluate(hasLightText)) === (colorScheme === 'dark'))
        await inspect(page, `${locale}-${colorScheme}-${name}`)
      }
      await sees(strip, state)
      for (const width of [1440, 1100, 390]) {
        await page.setViewportSize({ width, height: 844 })
        await until(async () => (await strip.boundingBox())?.width > 240)
        if (width === 390) await inspectIn(tabsIn, 'strip')
        await open()
        const fits = (box) => box && box.width >= 358 && box.x >= 0 && box.x + box.width <= width + 1
        await until(async () => fits(await panel.boundingBox()))
        for (const [number, each] of [...(await panel.getByRole('tab').all()).entries()].reverse()) {
          await each.click()
          await sees(
            panel,
            [decision, 'Fix the sum', 'A task with', '部署前', '.dsh/skills', 'Port the parser'][number],
          )
          expect(await panel.getByRole('tabpanel').evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(
            0,
          )
          if (number > 0 && width === 390) await inspectIn(tabsIn, `${width}-${number}`)
        }
        for (const colorScheme of ['light', 'dark']) await inspectIn(colorScheme, width)
        await page.keyboard.press('Escape')
        await panel.waitFor({ state: 'detached' })
      }
      await page.unrouteAll({ behavior: 'ignoreErrors' })
      await page.close()
    }
  })

  test('starts, confirms and pauses a Run by keyboard alone', async () => {
    const project = await shared.enter({ agent: hang })
    const { page, strip, panel } = await project.visit()
    const hasFocus = (target) => target.evaluate((element) => element === document.activeElement)
    async function reach(target, key = 'Tab') {
      await until(() => target.isEnabled())
      for (let presses = 0; presses < 40 && !(await hasFocus(target)); presses++)
        await page.keyboard.press(key)
      expect(await hasFocus(target)).toBe(true)
    }
    await reach(button(strip, 'Start a Run'), 'Shift+Tab')
    await page.keyboard.press('Enter')
    await reach(panel.getByLabel('Objective'))
    await page.keyboard.type('Fix the sum')
    await page.keyboard.press('Control+Enter')
    await reach(button(panel, 'Confirm'))
    await page.keyboard.press('Enter')
    // The first turn makes the host lay its page out anew, which can move the focus.
    await button(page, 'LongLoop: Running').waitFor()
    await reach(button(panel, 'Pause'))
    await page.keyboard.press('Enter')
    await sees(strip, 'Paused')
    await reach(tab(panel, 'Run'), 'Shift+Tab')
    await page.keyboard.press('ArrowLeft')
    await sees(panel, 'No child is at work')
    await page.keyboard.press('Escape')
    await panel.waitFor({ state: 'detached' })
    expect(await strip.locator(':focus').count()).toBe(1)
  })

  test('goes on working with as many tabs as the browser has connections for', async () => {
    const project = await shared.enter()
    await project.session.command(`${START} --manual`)
    await project.session.command('/run pause')
    const tabs = [await project.visit({ viewport: { width: 500, height: 500 } })]
    const openAnother = async () => {
      const page = await tabs[0].page.context().newPage()
      await page.goto(shared.stage.web.url)
      return partsOf(page)
    }
    while (tabs.length < 5) tabs.push(await openAnother())
    for (const { strip } of tabs) await sees(strip, 'Paused')
    // A sixth takes the last connection, and the host's own calls hang. Ours get by only where there is no login.
    if (!shared.stage.web.cookie) await sees((await openAnother()).page, 'Into the Unknown')
    await button(tabs[4].strip, 'Resume').click()
    for (const { strip } of tabs) await sees(strip, 'Ready to step')
    expect((await project.session.command('/run status')).text).toContain('armed')
  })

  test('is a tab of the right sidebar where the host has one, and keeps what is typed in it', async () => {
    const { page, strip, panel } = await (await shared.enter()).visit()
    await button(strip, 'Start a Run').click()
    await panel.locator(':focus').waitFor()
    await panel.getByLabel('Objective').fill('Half a thought')
    const hostTab = page.getByRole('tab', { name: /^LongLoop/ })
    expect(await hostTab.count()).toBe(HOST.hasSidebarTabs ? 1 : 0)
    expect(await button(panel, 'Close the console').count()).toBe(HOST.hasSidebarTabs ? 0 : 1)
    if (!HOST.hasSidebarTabs) return

    await button(page, 'New tab').click()
    await panel.waitFor({ state: 'hidden' })
    await inspect(page, 'sidebar-guide')
    await hostTab.click()
    expect(await panel.getByLabel('Objective').inputValue()).toBe('Half a thought')
  })

  test('follows the session on screen', async () => {
    const [first, second] = [await shared.enter(), await shared.enter()]
    for (const [{ session }, objective] of [
      [first, 'Mend the roof'],
      [second, 'Paint the door'],
    ]) {
      await session.chat('Hi')
      await session.command(`/run start ${objective} --check "node --test" --manual`)
    }
    const { page, strip, panel, open } = await first.visit()
    for (const [project, objective] of [
      [second, 'Paint the door'],
      [first, 'Mend the roof'],
    ]) {
      await open()
      await showSession(page, project)
      await sees(strip, objective)
      await open()
      await sees(panel, objective)
      expect(await page.locator('.ll-strip, .ll-console').count()).toBe(2)
    }
  })

  test("leaves the host's page working, and says so, when its own half is gone or talks nonsense", async () => {
    const project = await shared.enter()
    const { page, strip, panel, open } = await project.visit()
    await open()
    await page.route('**/longloop/call', (route) => route.fulfill({ status: 405 }))
    await sees(strip, 'LongLoop unavailable')
    await sees(panel, 'The host is not answering')
    await page.unrouteAll()
    await button(strip, 'Start a Run').waitFor()

    await page.route('**/longloop/call', (route) => answerWith(route, { run: {} }))
    await sees(page, 'This view could not be drawn')
    await composer(page).fill('Are you there?')
    await page.keyboard.press('Enter')
    await sees(page, 'Noted.')
    expect(project.heard()[0].body).toContain('Are you there?')
  })
})
