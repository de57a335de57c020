export { default } from '@longloop/command/plugin'
