export { default } from '@longloop/tool/plugin'
