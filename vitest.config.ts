import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    // One more than two cores: an end-to-end test spends a good part of its time waiting.
    maxWorkers: 3,
    projects: [
      { test: { name: 'unit', include: ['{packages/*,fixtures}/test/**/*.test.ts'], testTimeout: 120_000 } },
      {
        test: {
          name: 'e2e',
          include: ['bundles/longloop/test/**/*.e2e.ts'],
          globalSetup: 'fixtures/src/host/global-setup.ts',
          testTimeout: 240_000,
          hookTimeout: 120_000,
        },
      },
    ],
  },
})
