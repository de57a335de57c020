packages:
  - packages/*
  - bundles/*
  - fixtures

# Newer pnpm refuses a lockfile that holds an entry under a day old.
minimumReleaseAge: 1440

allowBuilds:
  node: true
  '@deepseek-ai/dsh-subprocess-local': false
  '@google/genai': false
  '@parcel/watcher': false
  unrs-resolver: false
  koffi: false
  node-pty: false
  protobufjs: false

# DSH 0.1.0-rc.8 only boots on the Cordis releases that it was tagged with.
overrides:
  '@deepseek-ai/cordis': 4.0.1
  '@deepseek-ai/cosmokit': 1.8.2
  '@deepseek-ai/schemastery': 3.18.1
  '@deepseek-ai/cordis-plugin-group': 1.0.1
  '@deepseek-ai/cordis-plugin-hmr': 1.0.16
  '@deepseek-ai/cordis-plugin-include': 1.0.6
  '@deepseek-ai/cordis-plugin-loader': 1.0.2
  '@deepseek-ai/cordis-plugin-timer': 1.1.3

catalog:
  zod: ^4.6.7
