import { existsSync, readFileSync } from 'node:fs'
import { basename, join } from 'node:path'
import { available, brokenSum, say, writeFiles } from '@longloop/fixtures'
import { CHROMIUM, seriousFindings, Stage } from '@longloop/fixtures/browser'
import { afterAll, afterEach, beforeAll, expect } from 'vitest'

export const hasBrowser = available('Chromium', CHROMIUM)

export const button = (scope, name) => scope.getByRole('button', { name, exact: typeof name === 'string' })
export const region = (scope, name) => scope.getByRole('region', { name, exact: true })
export const tab = (scope, name) => scope.getByRole('tab', { name, exact: true })
/** The host's own message box. */
export const composer = (page) => page.getByRole('textbox').and(page.locator(':not(.ll *, input)'))
export const sees = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor()

/** Holds the scripted model at one step until the test lets it go on. */
export function checkpoint(reply) {
  const { promise, resolve } = Promise.withResolvers()
  return { step: () => promise.then(() => reply), release: resolve }
}

/** Checks what is on screen with axe, and keeps a picture of it where LONGLOOP_SCREENSHOTS names a folder. */
export async function inspect(page, name) {
  const folder = process.env.LONGLOOP_SCREENSHOTS
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) })
  expect.soft(await seriousFindings(page), name).toEqual([])
}

/** Picks a project's one session in the host's own list. */
export async function showSession(page, { workspace }) {
  const items = page.getByRole('treeitem')
  const folder = items
    .filter({ hasText: new RegExp(`^${basename(workspace)}$`) })
    .and(page.locator('[aria-expanded]'))
  if ((await folder.getAttribute('aria-expanded')) === 'false') await folder.click()
  await folder.locator('xpath=following::*[@role="treeitem"][1]').click()
}

export const partsOf = (page) => ({
  page,
  strip: page.locator('.ll-strip'),
  panel: page.locator('.ll-console'),
  open: () => page.locator('.ll-bar-main').click(),
})

/** Shares one host and one browser among the tests of the calling suite. */
export function useStage() {
  let behaviour
  const shared = {
    /** A new project and a session in it, whose model behaves as `agent`. */
    async enter({ agent = () => say('Noted.'), files = brokenSum, preset = 'longloop' } = {}) {
      behaviour = agent
      const { stage } = shared
      const workspace = stage.project(files)
      const session = await stage.web.session(workspace, preset)
      return {
        workspace,
        session,
        read: (path) => readFileSync(join(workspace, path), 'utf8'),
        has: (path) => existsSync(join(workspace, path)),
        write: (more) => writeFiles(workspace, more),
        visit: async (options) => partsOf(await stage.visit(session, options)),
        /** Everything that this session has sent the model. */
        heard: () => stage.world.model.requests.filter((request) => request.session === session.id),
      }
    },
  }
  beforeAll(async () => {
    shared.stage = await Stage.open((request) => behaviour(request))
  })
  afterEach(() => shared.stage.closePages())
  afterAll(() => shared.stage.close())
  return shared
}
