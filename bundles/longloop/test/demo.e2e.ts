import { CHECKOUT, launch } from '@longloop/fixtures'
import { expect, test } from 'vitest'

test('the demo shows a refused claim, the fix and the handoff', async () => {
  const { code, stdout } = await launch(process.execPath, ['fixtures/scripts/demo.ts'], { cwd: CHECKOUT })
    .exited

  expect(stdout).toMatch(/refused.*loses no cent in a split[^]*Round 2[^]*^# R-\w+: done \(verified\)/m)
  expect(code).toBe(0)
})
