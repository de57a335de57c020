export { default } from '@longloop/verify/plugin'
