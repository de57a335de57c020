import { defineConfig } from 'tsdown'

export default defineConfig([
  {
    // Each file is an entry, `dsh-longloop/NAME`. One build, so that all rows share one copy of each module.
    entry: ['src/*.ts', '!src/*.d.ts'],
    outDir: 'lib',
    platform: 'node',
    target: 'node22',
    fixedExtension: false,
    dts: false,
    loader: { '.yml': 'text' },
    deps: { alwaysBundle: () => true, onlyBundle: false },
    logLevel: 'warn',
  },
])
