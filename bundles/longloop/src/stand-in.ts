export { standInForPreset as apply } from 'longloop/dsh/preset-registry'
