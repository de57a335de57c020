export { default } from '@longloop/governors/plugin'
