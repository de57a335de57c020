export { default } from '@longloop/controller/plugin'
