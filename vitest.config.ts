import { defineConfig } from 'vitest/config'

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      { test: { name: 'unit', include: ['{packages/*,fixtures}/test/**/*.test.ts'], testTimeout: 120_000 } },
    ],
  },
})
