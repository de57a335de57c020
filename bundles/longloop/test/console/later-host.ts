/** Runs in the page. As on later hosts, a tab opens only by a registered kind, and its body is keyed by the type's id. */
function addRightSidebar(ctx, { createElement, useState }) {
  const types = new Map()
  let showTab
  ctx.provide('sidebarRightTabs', {
    register(type) {
      types.set(type.kind, type)
      return () => types.delete(type.kind)
    },
  })
  ctx.provide('sidebarRight', { openTab: (kind) => showTab(types.get(kind).id) })
  function Sidebar({ renderSlot }) {
    const [entryKey, setEntryKey] = useState()
    showTab = setEntryKey
    const props = {
      'data-testid': 'right-sidebar',
      style: { position: 'fixed', inset: '0 0 0 auto', width: 360 },
    }
    return entryKey
      ? createElement('div', props, renderSlot('sidebar.right.pane.tab', {}, { entryKey }))
      : null
  }
  const children = { 'sidebar.right.pane.tab': { kind: 'keyed', scope: 'root' } }
  ctx.inject(['slots'], ({ slots }) => {
    slots.inject('shell.overlay', () =>
      slots.register({ name: 'shell.overlay', id: 'sidebar', children }, Sidebar),
    )
  })
}

/** Gives the pinned host's page a right sidebar, and moves the channel under /api. */
export async function imitateLaterHost(page) {
  await page.route('**/dsh-longloop/client.js*', async (route) => {
    const source = await (await route.fetch()).text()
    const load = `(({ id, factory }) => window.__ModuleLoader__.load({ id, factory: (require) => ({ apply(ctx) {
      (${addRightSidebar.toString()})(ctx, require('react'))
      factory(require).apply(ctx)
    } }) }))`
    const body = source.replace('window.__ModuleLoader__.load', () => load)
    await route.fulfill({ contentType: 'text/javascript', body })
  })
  await page.route('**/longloop/call', async (route) => {
    const url = route.request().url()
    if (!url.includes('/api/')) return route.fulfill({ status: 405 })
    const postData = { ...route.request().postDataJSON(), method: 'call' }
    return route.fulfill({ response: await route.fetch({ url: url.replace('/api', ''), postData }) })
  })
  await page.reload()
}
