import { bash, brokenSum, call, finish, fixSum, hang, rounds, say, steps, until } from '@longloop/fixtures'
import { describe, expect, test } from 'vitest'
import { button, checkpoint, hasBrowser, inspect, region, sees, tab, useStage } from './console/stage.ts'

const START = '/run start Fix the sum --check "node --test"'
const plan = (status) =>
  call('run_plan', { tasks: [{ title: 'Correct the operator', status, addresses: ['C1'] }] })

describe.runIf(hasBrowser)('a Run in the console', () => {
  const shared = useStage()

  test('goes from an empty session, through a refused claim, to proof and a handoff, and then goes stale', async () => {
    const fix = checkpoint(fixSum)
    const project = await shared.enter({
      agent: rounds([plan('done'), finish('All fixed')], [fix.step, finish()]),
      preset: 'standard',
    })
    const { page, strip, panel } = await project.visit()
    const preset = page.getByRole('menuitem', { name: /LongLoop/ })
    // The host may close its menu again while its page is still loading.
    await until(async () => {
      if (!(await preset.isVisible())) await button(page, 'Standard mode').click()
      return preset.click({ timeout: 5000 }).then(
        () => true,
        () => false,
      )
    })
    await button(strip, 'Start a Run').click()
    await panel.getByLabel('Objective').fill('Fix the sum')
    await inspect(page, 'start')
    await button(panel, 'Run preflight').click()

    await sees(strip, /\$ npm.*test/)
    await sees(region(panel, 'Preflight'), 'adds two numbers')
    await inspect(page, 'draft')
    expect(project.heard()).toEqual([])
    await button(panel, 'Confirm').click()

    await sees(region(panel, 'Decisions'), 'The claim was refused')
    await sees(panel, 'Plan finished, but the gate is not green')
    await sees(strip, '0/1 proven')
    expect(await page.locator('.ll [data-tone=good]').count()).toBe(0)
    await panel.locator('.ll-criterion summary').first().click()
    await sees(region(panel, 'Criteria'), 'adds two numbers')
    await inspect(page, 'refused')

    fix.release()
    await sees(panel, 'Every required check passed')
    await button(page, 'LongLoop: Done').waitFor()
    expect(project.read('sum.js')).toContain('a + b')
    await panel.getByRole('img', { name: /^Tests passing: 1 \/ 2.*2 \/ 2$/ }).waitFor()
    await inspect(page, 'done')

    await button(strip, 'Handoff').click()
    await sees(panel.locator('.ll-markdown'), 'Fix the sum')
    await inspect(page, 'handoff')

    await button(panel, 'Back').click()
    project.write({ 'sum.js': 'export const sum = () => 0\n' })
    await sees(panel, 'The verdict is stale')
    await sees(strip, 'Done · stale')
    expect(await page.locator('.ll [data-tone=good]').count()).toBe(0)
    await inspect(page, 'stale')
    await button(panel, 'Verify now').click()
    await sees(panel, 'the verdict is fail')
    await button(panel, 'Save as skill').click()
    await until(() => project.has('.dsh/skills/fix-the-sum/SKILL.md'))
    await tab(panel, 'History').click()
    await panel.getByText('All metrics').click()
    const figures = await panel.locator('.ll-metrics .ll-facts > div').allInnerTexts()
    const [printed] = (await project.session.command('/run metrics')).text.split('The journal cannot show')
    const numbersIn = (rows) => rows.map((row) => row.match(/[\d.]+[kM%]?/g))
    expect(numbersIn(figures)).toEqual(numbersIn(printed.trim().split('\n')))
    expect(figures).toContainEqual(expect.stringMatching(/Claims refused\s+1 \/ 2/))
    await inspect(page, 'history')
  })

  test('keeps the form through a refused start, and can be stepped, steered, amended, restored and stopped', async () => {
    const project = await shared.enter({
      agent: rounds([bash('echo ++ one > notes.txt')], [bash('echo two > notes.txt')]),
    })
    const { page, strip, panel } = await project.visit()
    await button(strip, 'Start a Run').click()
    await panel.getByLabel('Objective').fill('Fix the sum')
    await button(panel, 'Add a criterion').click()
    await panel.getByLabel('Command that shows it').fill('no-such-program')
    await panel.getByText('Budget and options').click()
    await panel.getByLabel('Wait for me before each round').check()
    await button(panel, 'Run preflight').click()
    await sees(strip.getByRole('alert'), 'no-such-program')
    await inspect(page, 'start-refused')
    await panel.getByLabel('Command that shows it').fill('node --test')
    await button(panel, 'Run preflight').click()
    await button(panel, 'Discard').click()
    expect(await panel.getByLabel('Command that shows it').inputValue()).toBe('node --test')
    await button(panel, 'Run preflight').click()
    await button(panel, 'Confirm').click()

    await button(strip, 'Step').click()
    await button(region(panel, 'Changes'), /Round 1/).waitFor()
    await panel.getByLabel('An instruction to pin').fill('Never use eval')
    await button(panel, 'Steer').click()
    await button(panel, 'Unpin').waitFor()
    await button(strip, 'Step').waitFor()
    await panel.locator('.ll-criterion summary').first().click()
    await button(panel, 'Change').click()
    await panel.getByLabel('What must be true').fill('Sums are right')
    await button(panel, 'Save').click()
    await sees(region(panel, 'Contract'), 'to "Sums are right"')
    await inspect(page, 'stepping')
    await button(strip, 'Step').click()
    await button(region(panel, 'Changes'), /Round 2/).waitFor()
    expect(project.heard().at(-1).body).toContain('Never use eval')
    expect(project.heard().at(-1).body).toContain('Sums are right')

    await button(panel, 'Stop').click()
    await button(panel, 'Stop the Run').click()
    await sees(strip, 'Aborted')
    await button(region(panel, 'Changes'), /Round 1/).click()
    await sees(panel.locator('[data-line=added]'), '++ one')
    await button(panel, 'Restore this round').click()
    await inspect(page, 'diff')
    expect(project.read('notes.txt')).toBe('two\n')
    await button(panel, 'Restore').click()
    await sees(panel, 'Restored')
    expect(project.read('notes.txt')).toBe('++ one\n')
  })

  test("pins an answer that is given in the host's own dialog", async () => {
    const options = [{ label: 'Teal' }, { label: 'Ochre' }]
    const ask = call('ask_user_question', {
      questions: [{ id: 'colour', question: 'Which colour?', options }],
    })
    const project = await shared.enter({ agent: rounds([ask], [fixSum]) })
    const { page } = await project.visit()
    await project.session.command(START)
    await page.getByText('Ochre', { exact: true }).click()
    await button(page, 'Submit').click()
    const { system } = await until(() => project.heard().find(({ round }) => round === 2))
    expect(system).toMatch(/Which colour\?.*\n.*\nOchre/)
  })

  test('asks for a person, who answers, raises the budget and accepts what no check can show', async () => {
    const ask = checkpoint(
      call('run_block', { kind: 'needs-human', blocker: 'Plus or times?', attempted: ['Read the tests'] }),
    )
    const evidence = call('run_evidence', { kind: 'file', pointer: 'sum.js', criteria: ['C1', 'C2'] })
    const project = await shared.enter({
      agent: rounds([ask.step], [bash('touch a')], [fixSum, evidence, finish()]),
    })
    await project.session.command(`${START} --accept "It reads well" --assurance executable --rounds 2 --yes`)
    const { page, strip, panel } = await project.visit()
    await sees(strip, 'Running')
    // A headless page always has the focus, and shows no notification.
    await page.evaluate(() => {
      document.hasFocus = () => false
      globalThis.raised = []
      globalThis.Notification = class extends EventTarget {
        static permission = 'granted'
        constructor(title, { body }) {
          super()
          raised.push(`${title}: ${body}`)
        }
      }
    })
    ask.release()

    await button(strip, 'Answer').click()
    expect(await page.evaluate('raised')).toEqual([expect.stringMatching(/Waiting for you.*Plus or times\?/)])
    await panel.getByLabel('Your answer').fill('Plus, please')
    await inspect(page, 'question')
    await button(panel, 'Send answer').click()

    await sees(panel, 'Out of rounds')
    expect(project.heard().at(-1).body).toContain('Plus, please')
    await inspect(page, 'exhausted')
    await panel.getByLabel('Rounds', { exact: true }).and(page.locator('input')).fill('5')
    await button(panel, 'Resume').click()

    await sees(panel, 'Needs your review')
    await sees(region(panel, 'Budget'), '3 / 5')
    await inspect(page, 'review')
    await panel.getByLabel('Or send it back').fill('Half a thought')
    await button(panel, 'See the changes').click()
    await sees(panel, 'a + b')
    await button(panel, 'Back').click()
    expect(await panel.getByLabel('Or send it back').inputValue()).toBe('Half a thought')
    await button(panel, 'Accept and finish').click()
    await sees(panel, 'Accepted, not proven')
    await sees(strip, '1/2 proven')
    await inspect(page, 'accepted')
  })

  test('holds the work to an amended draft, and shows neither an objection nor a model’s judgement as proof', async () => {
    const testOf = (name, body) => `import { test } from 'node:test'
      import { sum } from './sum.js'
      test('${name}', () => { if (!(${body})) throw new Error('no') })`
    const files = {
      ...brokenSum,
      LICENSE: 'MIT\n',
      'network.test.js': testOf('reconnects', 'false'),
      'old.test.js': testOf('doubles', 'sum(2, 2) === 0'),
    }
    const thawed = bash(
      `node -e "fs.writeFileSync('old.test.js', fs.readFileSync('old.test.js', 'utf8').replace('0', '4'))"`,
    )
    const relent = checkpoint(fixSum)
    const relicense = () => (project.write({ LICENSE: 'GPL' }), say('The licence is out of my hands.'))
    const evidence = call('run_evidence', { kind: 'file', pointer: 'sum.js', criteria: ['C2'] })
    const worker = rounds([fixSum, thawed, relicense], [relent.step, evidence, finish()])
    const criteria = [{ id: 'C2', status: 'pass', reason: 'It is one clear line.' }]
    const evaluator = steps(call('structured_output', { criteria, counterexamples: [] }))
    const project = await shared.enter({
      files,
      agent: (request) => (request.tools.includes('structured_output') ? evaluator : worker)(request),
    })
    const { page, strip, panel } = await project.visit()
    await button(strip, 'Start a Run').click()
    await panel.getByLabel('Objective').fill('Fix the sum')
    for (const [statement, check] of [
      ['Tests pass', 'node --test'],
      ['It reads well', ''],
      ['Never true', 'exit 1'],
    ]) {
      await button(panel, 'Add a criterion').click()
      await panel.getByLabel('What must be true').last().fill(statement)
      await panel.getByLabel('Command that shows it').last().fill(check)
    }
    await panel.getByText('Budget and options').click()
    await panel.getByLabel('Assurance').selectOption('independent')
    await button(panel, 'Run preflight').click()

    const criterion = panel.locator('.ll-criterion', { hasText: 'Never true' })
    await criterion.locator('summary').first().click()
    await button(criterion, 'Withdraw').click()
    await button(criterion.getByRole('group', { name: /no longer/ }), 'Withdraw').click()
    await region(panel, 'Contract').getByText('Amended').waitFor()
    await button(region(panel, 'Preflight').locator('li', { hasText: 'reconnects' }), 'Excuse').click()
    await sees(strip, 'excuse: ')
    await panel.getByText('Freeze, thaw or excuse').click()
    for (const [kind, path, term] of [
      ['freeze', 'LICENSE', 'Frozen paths'],
      ['thaw', 'old.test.js', 'Thawed tests'],
    ]) {
      const subject = panel.getByLabel('Path or test')
      await panel.getByLabel('Amendment').selectOption(kind)
      await subject.fill(path)
      await button(panel, 'Amend').click()
      await sees(region(panel, 'Contract'), term)
      await until(async () => (await subject.inputValue()) === '')
    }
    await button(strip, 'Confirm').click()

    for (const part of [panel, strip]) await sees(part, 'The checks pass, but the gate is not green')
    await sees(region(panel, 'Criteria'), 'LICENSE')
    await sees(strip, '0/2 proven')
    expect(await page.locator('.ll [data-tone=good]').count()).toBe(0)
    await inspect(page, 'objected')

    project.write({ LICENSE: files.LICENSE })
    relent.release()
    await sees(strip, 'Done · model-judged')
    await sees(panel, 'Rests on a model’s judgement')
    await sees(strip, '1/2 proven')
    for (const part of [strip, region(panel, 'Status'), panel.locator('.ll-criterion').last()])
      expect(await part.locator('[data-tone=good]').count()).toBe(0)
    expect(project.read('old.test.js')).toContain('=== 4')
    await inspect(page, 'model-judged')
  })

  test('pauses, resumes, lists its child, and waits for a person after the host restarts', async () => {
    let agent = hang
    const project = await shared.enter({ agent: (request) => agent(request) })
    await project.session.command(`${START} --mode fresh`)
    const before = await project.visit()
    await before.open()
    await tab(before.panel, 'Agents').click()
    await sees(region(before.panel, 'At work for this Run'), 'Fresh worker')
    await inspect(before.page, 'agents')
    await button(before.strip, 'Pause').click()
    await sees(before.panel, 'No child is at work')
    await button(before.strip, 'Resume').click()
    await sees(region(before.panel, 'At work for this Run'), 'Fresh worker')

    await tab(before.panel, 'Run').click()
    await shared.stage.web.stop('SIGKILL')
    await sees(before.strip, 'LongLoop unavailable')
    await sees(before.panel, 'The host is not answering')
    await inspect(before.page, 'offline')
    await shared.stage.web.start()
    agent = rounds([fixSum, finish()])
    const { page, strip, open } = await project.visit()
    await sees(strip, 'Suspended')
    await open()
    await sees(region(page, 'Needs you'), 'Interrupted')
    await inspect(page, 'suspended')
    expect(project.read('sum.js')).toContain('a - b')
    await button(strip, 'Resume').click()
    await sees(strip, '1/1 proven')
  })

  test('shows and stops a Run that the terminal drives, even to a session that could not start one', async () => {
    const project = await shared.enter({
      preset: 'standard',
      agent: ({ round }) => (round ? hang() : say('Hello.')),
    })
    await project.session.chat('Hi')
    const { page, strip, panel, open } = await project.visit()
    await page.waitForResponse('**/longloop/call')
    await sees(page, 'Hello.')
    expect(await page.locator('.ll > *').count()).toBe(0)

    const args = ['run', 'Fix it from a shell', '--check', 'node --test']
    const terminal = shared.stage.world.startLongloop(args, { cwd: project.workspace })
    await sees(strip, 'Running')
    await sees(strip, 'Fix it from a shell')
    await open()
    await button(panel, 'Stop').click()
    await button(panel, 'Stop the Run').click()
    expect((await terminal.exited).code).toBe(5)
    await sees(strip, 'Aborted')
    expect(await button(panel, 'New Run').count()).toBe(0)
  })
})
