import { writeFile } from 'node:fs/promises'
import { contractJsonSchema } from 'longloop/contract-file'
import license from 'rollup-plugin-license'
import { defineConfig, type UserConfig } from 'tsdown'

/** Inlining a library means shipping its licence. */
const licences = (name: string) => license({ thirdParty: { output: `lib/licenses/${name}.txt` } })

const forNode = {
  outDir: 'lib',
  platform: 'node',
  target: 'node22',
  fixedExtension: false,
  dts: false,
  loader: { '.yml': 'text' },
  deps: { alwaysBundle: () => true, onlyBundle: false },
  checks: { bundlerTimings: false },
  logLevel: 'warn',
} satisfies UserConfig

export default defineConfig([
  {
    // Each file is an entry, `dsh-longloop/NAME`. One build, so that all rows share one copy of each module.
    ...forNode,
    entry: ['src/*.ts', '!src/*.d.ts', '!src/stand-in.ts', '!src/bin.ts'],
    plugins: [licences('host')],
    copy: { from: '../../LICENSE', to: 'lib/licenses' },
    onSuccess: () =>
      writeFile('lib/contract.schema.json', JSON.stringify(contractJsonSchema(), undefined, 2)),
  },
  {
    // CommonJS starts sooner: an `import` of `node:fs` or `node:crypto` loads all that it could lazily export.
    ...forNode,
    entry: 'src/bin.ts',
    format: 'cjs',
    plugins: [licences('terminal')],
  },
  {
    // Copied into the profile to outlive the bundle, so it may share no chunk.
    ...forNode,
    entry: 'src/stand-in.ts',
  },
  {
    // The host loads one CommonJS factory for each package, and lends it React.
    entry: { client: '../../packages/client-ui/src/plugin.ts' },
    outDir: 'lib',
    format: 'cjs',
    inputOptions: { platform: 'browser' },
    outputOptions: {
      entryFileNames: 'client.js',
      banner:
        'window.__ModuleLoader__.load({id:"dsh-longloop",factory(require){const module={exports:{}},exports=module.exports;',
      footer: 'return module.exports}})',
    },
    target: 'es2023',
    tsconfig: '../../packages/client-ui/tsconfig.json',
    minify: true,
    dts: false,
    css: false,
    loader: { '.css': 'text' },
    plugins: [licences('client')],
    deps: { neverBundle: ['react'], alwaysBundle: (id) => id !== 'react', onlyBundle: false },
    logLevel: 'warn',
  },
])
